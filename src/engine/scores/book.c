#include "engine/scores/book.h"

#include <assert.h>
#include <string.h>

/* One instance's share of the table. */
typedef struct Account {
    const Measurement *measurement;
    int place; /* the input's in the measurement's view */
    int variant;
    Column *columns[VX_MAX_OUTPUTS]; /* NULL where an output is not reported */
    int base_output;                 /* or -1 */
    double base[BOOK_WINDOW];        /* the last element is the newest */
    double settled[VX_MAX_OUTPUTS];
    unsigned __int128 *totals;    /* for `aggregate` */
    double terms[VX_MAX_OUTPUTS]; /* for `conclude`: their sums so far */
    uint64_t term_count;
} Account;

static VmafxStatus claim(Column *column, VmafxError *error)
{
    if (!column)
        return vx_out_of_memory(error);
    if (column->planned)
        return vx_fail(error, VMAFX_ERROR_OPTION,
                       "two requests would both write the series '%s'; drop or rename one of them",
                       column->name);
    column->planned = true;
    return VMAFX_OK;
}

static VmafxStatus open_account(Book *book, const Instance *instance, VmafxError *error)
{
    Account *account = &book->accounts[book->account_count++];
    for (const Measurement *measurement = book->plan->measurements; !account->measurement;
         measurement++) {
        const View *view = measurement->view;
        for (int variant = 0; variant < measurement->pass.variant_count; variant++) {
            if (measurement->instances[variant] == instance && view->input_bits >> book->input & 1)
                *account = (Account){.measurement = measurement,
                                     .place = vx_place_in_view(view, book->input),
                                     .variant = variant,
                                     .base_output = -1};
        }
    }
    const Pass *pass = &account->measurement->pass;
    for (int i = 0; pass->metric->outputs[i].name; i++) {
        if (pass->metric->outputs[i].flags & OUTPUT_BASE)
            account->base_output = i;
    }
    if (!pass->metric->aggregate)
        return VMAFX_OK;
    account->totals = vx_arena_alloc(&book->arena, 2 * pass->sums_size);
    return account->totals ? VMAFX_OK : vx_out_of_memory(error);
}

/* Scripts read the tables of the first release, so its metrics are listed only on demand. */
static VmafxListing listing_of(const Instance *instance)
{
    static const char *const newer[] = {"ssimulacra2", "butteraugli", "xpsnr", "cvvdp",
                                        "pu21",        "delta_e_itp", "wpsnr"};
    for (size_t i = 0; instance->asked && i < VX_COUNT(newer); i++) {
        if (strncmp(instance->metric->name, newer[i], strlen(newer[i])) == 0)
            return VMAFX_LISTED_ALWAYS;
    }
    return instance->asked ? VMAFX_LISTED_IN_FULL : VMAFX_LISTED_NEVER;
}

/* Whether the input gets this series in another view too. */
static bool has_namesake(const Book *book, const Instance *own, const Output *output)
{
    for (const Account *other = book->accounts; other < book->accounts + book->account_count;
         other++) {
        const Instance *instance = other->measurement->instances[other->variant];
        if (instance->metric == own->metric && instance->target != own->target &&
            (output->flags & OUTPUT_NO_SUFFIX || strcmp(instance->suffix, own->suffix) == 0))
            return true;
    }
    return false;
}

static VmafxStatus add_columns(Book *book, Account *account, int rank, VmafxError *error)
{
    const Instance *instance = account->measurement->instances[account->variant];
    for (int i = 0; instance->metric->outputs[i].name; i++) {
        const Output *output = &instance->metric->outputs[i];
        if (output->log_rank != rank || output->flags & OUTPUT_HIDDEN ||
            (output->wanted &&
             !output->wanted(instance->options, &account->measurement->pass.format)))
            continue;
        char key[VX_KEY_SIZE];
        char name[VX_KEY_SIZE];
        vx_output_names(instance, output, key, name);
        if (instance->target && has_namesake(book, instance, output)) {
            vx_name_in_target(name, instance->target, key);
            memcpy(name, key, sizeof name);
        }
        VmafxSeriesKind kind =
            output->flags & OUTPUT_VERDICT ? VMAFX_SERIES_MODEL : VMAFX_SERIES_FEATURE;
        if (output->flags & OUTPUT_AGGREGATE)
            kind = VMAFX_SERIES_AGGREGATE;
        account->columns[i] = vx_table_column(&book->table, key, name, kind);
        VX_TRY(claim(account->columns[i], error));
        account->columns[i]->lower_is_better = output->flags & OUTPUT_LOWER_IS_BETTER;
        account->columns[i]->listing = listing_of(instance);
    }
    return VMAFX_OK;
}

static VmafxStatus add_predictors(Book *book, const Requests *requests, unsigned part,
                                  VmafxError *error)
{
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        const VmafxModel *model = request->model;
        if (!(request->predict & part) || vx_is_absent(request->absent_bits, book->input) ||
            (part == VMAFX_PREDICT_BOOTSTRAP && model->entry_count == 1))
            continue;
        const Column *namesake = vx_table_find(&book->table, model->name);
        if (namesake && namesake->planned && namesake->kind != VMAFX_SERIES_MODEL)
            return vx_fail(error, VMAFX_ERROR_OPTION,
                           "the model's name '%s' is that of another series; rename it",
                           model->name);
        Predictor *predictor = &book->predictors[book->predictor_count++];
        VX_TRY(vx_predictor_bind(predictor, model, part, &book->table, &book->arena, error));
        predictor->rust = requests->rust;
        for (size_t i = 0; i < predictor->score_count; i++)
            VX_TRY(claim(predictor->scores[i], error));
    }
    return VMAFX_OK;
}

/* Learned models come last, so that the first model in the table is the usual one. */
static VmafxStatus add_learned(Book *book, const Requests *requests, VmafxError *error)
{
    for (int i = 0; i < book->account_count; i++)
        VX_TRY(add_columns(book, &book->accounts[i], LEARNED_LOG_RANK, error));
    for (const Learned *learned = requests->learned; learned; learned = learned->next) {
        if (learned->sidecar.kind != LEARNED_ON_FEATURES)
            continue;
        Predictor *predictor = &book->predictors[book->predictor_count++];
        VX_TRY(vx_predictor_bind_learned(predictor, learned, &book->table, &book->arena, error));
        VX_TRY(claim(predictor->scores[0], error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_book_open(Book *book, int input, const Plan *plan, const Requests *requests,
                         VmafxError *error)
{
    for (Column *column = book->table.columns; column; column = column->next)
        column->planned = false;
    book->table.format = vx_measured_view(plan, input)->format;
    vx_arena_free(&book->arena);
    *book =
        (Book){.table = book->table, .listeners = book->listeners, .plan = plan, .input = input};

    size_t instances = 0;
    size_t models = 0;
    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        instances++;
    for (const ModelRequest *request = requests->models; request; request = request->next)
        models++;
    for (const Learned *learned = requests->learned; learned; learned = learned->next)
        models++;
    book->accounts = vx_arena_alloc(&book->arena, instances * sizeof(Account));
    book->predictors = vx_arena_alloc(&book->arena, 2 * models * sizeof(Predictor));
    if (!book->accounts || !book->predictors)
        return vx_out_of_memory(error);

    for (const Instance *instance = requests->instances; instance; instance = instance->next) {
        if (!vx_is_absent(instance->absent_bits, input))
            VX_TRY(open_account(book, instance, error));
    }
    for (int rank = 0; rank <= 2; rank++) {
        for (int i = 0; i < book->account_count; i++)
            VX_TRY(add_columns(book, &book->accounts[i], rank, error));
    }
    VX_TRY(add_predictors(book, requests, VMAFX_PREDICT_SCORE, error));
    VX_TRY(add_predictors(book, requests, VMAFX_PREDICT_BOOTSTRAP, error));
    return add_learned(book, requests, error);
}

/* `source` picks the outputs: 0, OUTPUT_SETTLED or OUTPUT_AGGREGATE. */
static VmafxStatus write_outputs(const Account *account, unsigned source, uint32_t frame,
                                 const double *values, VmafxError *error)
{
    const Output *outputs = account->measurement->pass.metric->outputs;
    for (int i = 0; outputs[i].name; i++) {
        if (account->columns[i] &&
            (outputs[i].flags & (OUTPUT_SETTLED | OUTPUT_AGGREGATE)) == source)
            VX_TRY(vx_column_write(account->columns[i], frame, values[i], error));
    }
    return VMAFX_OK;
}

/* Whether the frame that has `later` frames after it can be settled; if so, it is. */
static bool settle(Book *book, int later)
{
    for (int i = 0; i < book->account_count; i++) {
        Account *account = &book->accounts[i];
        const Pass *pass = &account->measurement->pass;
        const Timeline timeline = {.around = &account->base[BOOK_WINDOW - 1 - later],
                                   .age = book->age - 1 - (uint32_t)later,
                                   .later = VX_MIN(later, pass->frames_after),
                                   .ended = book->ended && later <= pass->frames_after,
                                   .pass = pass};
        if (pass->metric->settle &&
            !pass->metric->settle(pass->options[account->variant], &timeline, account->settled))
            return false;
    }
    return true;
}

static VmafxStatus tell_listeners(const Book *book, uint32_t frame, VmafxError *error)
{
    for (const Listener *listener = book->listeners; listener; listener = listener->next)
        VX_TRY(listener->on_frame(listener->user, &book->table, frame, error));
    return VMAFX_OK;
}

static VmafxStatus complete_frame(Book *book, uint32_t frame, VmafxError *error)
{
    for (const Account *account = book->accounts; account < book->accounts + book->account_count;
         account++)
        VX_TRY(write_outputs(account, OUTPUT_SETTLED, frame, account->settled, error));
    for (int i = 0; i < book->predictor_count; i++)
        VX_TRY(vx_predictor_run(&book->predictors[i], frame, error));
    book->table.frames_scored++;
    if (!book->held || !book->listeners)
        return tell_listeners(book, frame, error);
    if (!vx_reserve(&book->untold, &book->untold_capacity, book->untold_count, sizeof frame))
        return vx_out_of_memory(error);
    book->untold[book->untold_count++] = frame;
    return VMAFX_OK;
}

static VmafxStatus complete_waiting_frames(Book *book, VmafxError *error)
{
    for (; book->waiting; book->waiting--) {
        const int later = book->waiting - 1;
        if (!book->scored[BOOK_WINDOW - 1 - later])
            continue;
        if (!settle(book, later))
            break;
        VX_TRY(complete_frame(book, book->last_frame - (uint32_t)later, error));
    }
    return VMAFX_OK;
}

static void add_terms(Account *account, Presence presence, const double *values)
{
    const Pass *pass = &account->measurement->pass;
    if (!pass->metric->conclude || presence < (pass->every_frame ? INPUT_UNSELECTED : INPUT_SCORED))
        return;
    for (int i = 0; pass->metric->outputs[i].name; i++) {
        if (pass->metric->outputs[i].flags & OUTPUT_AGGREGATE)
            account->terms[i] += values[i];
    }
    account->term_count++;
}

VmafxStatus vx_book_enter(Book *book, uint32_t frame, Presence presence, const uint8_t *sums,
                          const double *values, VmafxError *error)
{
    if (presence == INPUT_ABSENT)
        return book->age ? vx_book_end(book, error) : VMAFX_OK;
    assert(!book->ended);
    assert(book->waiting <= book->plan->frames_after + book->plan->frames_before);
    assert(!book->age || !book->plan->frames_before || frame == book->last_frame + 1);
    for (Account *account = book->accounts; account < book->accounts + book->account_count;
         account++) {
        const Measurement *measurement = account->measurement;
        const double *own = values + vx_values_at(measurement, account->place, account->variant);
        if (presence == INPUT_SCORED)
            VX_TRY(write_outputs(account, 0, frame, own, error));
        if (account->base_output >= 0) {
            memmove(account->base, account->base + 1, sizeof account->base - sizeof(double));
            account->base[BOOK_WINDOW - 1] = own[account->base_output];
        }
        add_terms(account, presence, own);
        if (account->totals && measurement->pass.every_frame && presence != INPUT_NEIGHBOUR) {
            for (size_t i = 0; i < measurement->pass.sums_size / sizeof(uint64_t); i++)
                account->totals[i] += ((const uint64_t *)(sums + measurement->sums_at))[i];
        }
    }
    const View *view = book->plan->first_view[book->input];
    if (view->signs)
        VX_TRY(vx_shots_add(&book->shots, frame, (const Patches *)(sums + view->patches_at),
                            view->format.depth, &book->table.chronicle, error));
    memmove(book->scored, book->scored + 1, BOOK_WINDOW - 1);
    book->scored[BOOK_WINDOW - 1] = presence == INPUT_SCORED;
    book->frames_summed += presence != INPUT_NEIGHBOUR;
    book->last_frame = frame;
    book->age++;
    book->waiting++;
    return complete_waiting_frames(book, error);
}

void vx_book_clear(Book *book)
{
    for (Column *column = book->table.columns; column; column = column->next) {
        if (column->planned)
            vx_column_clear(column);
    }
    for (Account *account = book->accounts; account < book->accounts + book->account_count;
         account++) {
        memset(account->base, 0, sizeof account->base);
        memset(account->terms, 0, sizeof account->terms);
        account->term_count = 0;
        if (account->totals)
            memset(account->totals, 0, 2 * account->measurement->pass.sums_size);
    }
    memset(book->scored, 0, sizeof book->scored);
    vx_chronicle_clear(&book->table.chronicle);
    book->shots.count = 0;
    book->table.frames_scored = book->frames_summed = book->untold_count = 0;
    book->last_frame = book->age = book->waiting = 0;
    book->ended = false;
}

VmafxStatus vx_book_release(Book *book, VmafxError *error)
{
    book->held = false;
    for (size_t i = 0; i < book->untold_count; i++)
        VX_TRY(tell_listeners(book, book->untold[i], error));
    book->untold_count = 0;
    return VMAFX_OK;
}

VmafxStatus vx_book_end(Book *book, VmafxError *error)
{
    if (book->ended)
        return VMAFX_OK;
    book->ended = true;
    VX_TRY(vx_shots_end(&book->shots, &book->table.chronicle, error));
    VX_TRY(complete_waiting_frames(book, error));
    for (int i = 0; i < book->account_count && book->frames_summed; i++) {
        const Account *account = &book->accounts[i];
        const Pass *pass = &account->measurement->pass;
        const Subject subject = {account->place, account->variant, book->age};
        double values[VX_MAX_OUTPUTS];
        memcpy(values, account->terms, sizeof values);
        if (account->term_count)
            pass->metric->conclude(pass, account->term_count, subject, values);
        else if (account->totals && pass->every_frame)
            pass->metric->aggregate(pass, account->totals, book->frames_summed, subject, values);
        else
            continue;
        VX_TRY(write_outputs(account, OUTPUT_AGGREGATE, 0, values, error));
    }
    return VMAFX_OK;
}

void vx_book_free(Book *book)
{
    vx_free(book->untold);
    vx_table_free(&book->table);
    vx_arena_free(&book->arena);
}
