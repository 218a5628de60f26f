#include "engine/scores/ledger.h"

#include <string.h>

/* One instance's share of the table. */
typedef struct Account {
    const Job *job;
    int variant;
    Column *columns[VX_MAX_OUTPUTS]; /* NULL where an output is not reported */
    int base_output;                 /* or -1 */
    double base[LEDGER_WINDOW];      /* the last element is the newest */
    double settled[VX_MAX_OUTPUTS];
    unsigned __int128 *totals;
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

static VmafxStatus open_account(Ledger *ledger, const Instance *instance, VmafxError *error)
{
    Account *account = &ledger->accounts[ledger->account_count++];
    for (const Job *job = ledger->plan->jobs; !account->job; job++) {
        for (int variant = 0; variant < job->pass.variant_count; variant++) {
            if (job->instances[variant] == instance)
                *account = (Account){.job = job, .variant = variant, .base_output = -1};
        }
    }
    const Pass *pass = &account->job->pass;
    for (int i = 0; pass->metric->outputs[i].name; i++) {
        if (pass->metric->outputs[i].flags & OUTPUT_BASE)
            account->base_output = i;
    }
    if (!pass->metric->aggregate)
        return VMAFX_OK;
    account->totals = vx_arena_alloc(&ledger->arena, 2 * pass->sums_size);
    return account->totals ? VMAFX_OK : vx_out_of_memory(error);
}

static VmafxStatus add_columns(Ledger *ledger, Account *account, int rank, VmafxError *error)
{
    const Instance *instance = account->job->instances[account->variant];
    for (int i = 0; instance->metric->outputs[i].name; i++) {
        const Output *output = &instance->metric->outputs[i];
        if (output->log_rank != rank || output->flags & OUTPUT_HIDDEN ||
            (output->wanted && !output->wanted(instance->options, &ledger->plan->format)))
            continue;
        char key[VX_KEY_SIZE];
        char name[VX_KEY_SIZE];
        vx_output_names(instance, output, key, name);
        VmafxSeriesKind kind =
            output->flags & OUTPUT_VERDICT ? VMAFX_SERIES_MODEL : VMAFX_SERIES_FEATURE;
        if (output->flags & OUTPUT_AGGREGATE)
            kind = VMAFX_SERIES_AGGREGATE;
        account->columns[i] = vx_table_column(&ledger->table, key, name, kind);
        VX_TRY(claim(account->columns[i], error));
    }
    return VMAFX_OK;
}

static VmafxStatus add_predictors(Ledger *ledger, const Requests *requests, unsigned part,
                                  VmafxError *error)
{
    for (const ModelRequest *request = requests->models; request; request = request->next) {
        const VmafxModel *model = request->model;
        if (!(request->predict & part) ||
            (part == VMAFX_PREDICT_BOOTSTRAP && model->entry_count == 1))
            continue;
        const Column *namesake = vx_table_find(&ledger->table, model->name);
        if (namesake && namesake->planned && namesake->kind != VMAFX_SERIES_MODEL)
            return vx_fail(error, VMAFX_ERROR_OPTION,
                           "the model's name '%s' is that of another series; rename it",
                           model->name);
        Predictor *predictor = &ledger->predictors[ledger->predictor_count++];
        VX_TRY(vx_predictor_bind(predictor, model, part, &ledger->table, &ledger->arena, error));
        predictor->rust = requests->rust;
        for (size_t i = 0; i < predictor->score_count; i++)
            VX_TRY(claim(predictor->scores[i], error));
    }
    return VMAFX_OK;
}

/* Learned models come last, so that the first model in the table is the usual one. */
static VmafxStatus add_learned(Ledger *ledger, const Requests *requests, VmafxError *error)
{
    for (int i = 0; i < ledger->account_count; i++)
        VX_TRY(add_columns(ledger, &ledger->accounts[i], LEARNED_LOG_RANK, error));
    for (const Learned *learned = requests->learned; learned; learned = learned->next) {
        if (learned->sidecar.kind != LEARNED_ON_FEATURES)
            continue;
        Predictor *predictor = &ledger->predictors[ledger->predictor_count++];
        VX_TRY(
            vx_predictor_bind_learned(predictor, learned, &ledger->table, &ledger->arena, error));
        VX_TRY(claim(predictor->scores[0], error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_ledger_open(Ledger *ledger, int input, const Plan *plan, const Requests *requests,
                           VmafxError *error)
{
    for (Column *column = ledger->table.columns; column; column = column->next)
        column->planned = false;
    if (!ledger->table.frames_scored)
        ledger->table.format = plan->format;
    vx_arena_free(&ledger->arena);
    *ledger = (Ledger){
        .table = ledger->table, .listeners = ledger->listeners, .plan = plan, .input = input};

    size_t instances = 0;
    size_t models = 0;
    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        instances++;
    for (const ModelRequest *request = requests->models; request; request = request->next)
        models++;
    for (const Learned *learned = requests->learned; learned; learned = learned->next)
        models++;
    ledger->accounts = vx_arena_alloc(&ledger->arena, instances * sizeof(Account));
    ledger->predictors = vx_arena_alloc(&ledger->arena, 2 * models * sizeof(Predictor));
    if (!ledger->accounts || !ledger->predictors)
        return vx_out_of_memory(error);

    for (const Instance *instance = requests->instances; instance; instance = instance->next)
        VX_TRY(open_account(ledger, instance, error));
    for (int rank = 0; rank <= 2; rank++) {
        for (int i = 0; i < ledger->account_count; i++)
            VX_TRY(add_columns(ledger, &ledger->accounts[i], rank, error));
    }
    VX_TRY(add_predictors(ledger, requests, VMAFX_PREDICT_SCORE, error));
    VX_TRY(add_predictors(ledger, requests, VMAFX_PREDICT_BOOTSTRAP, error));
    return add_learned(ledger, requests, error);
}

/* `source` picks the outputs: 0, OUTPUT_SETTLED or OUTPUT_AGGREGATE. */
static VmafxStatus write_outputs(const Account *account, unsigned source, uint32_t frame,
                                 const double *values, VmafxError *error)
{
    const Output *outputs = account->job->pass.metric->outputs;
    for (int i = 0; outputs[i].name; i++) {
        if (account->columns[i] &&
            (outputs[i].flags & (OUTPUT_SETTLED | OUTPUT_AGGREGATE)) == source)
            VX_TRY(vx_column_write(account->columns[i], frame, values[i], error));
    }
    return VMAFX_OK;
}

/* Whether the frame that has `later` frames after it can be settled; if so, it is. */
static bool settle(Ledger *ledger, int later)
{
    for (int i = 0; i < ledger->account_count; i++) {
        Account *account = &ledger->accounts[i];
        const Pass *pass = &account->job->pass;
        const Timeline timeline = {.around = &account->base[LEDGER_WINDOW - 1 - later],
                                   .age = ledger->age - 1 - (uint32_t)later,
                                   .later = VX_MIN(later, pass->frames_after),
                                   .ended = ledger->ended && later <= pass->frames_after,
                                   .pass = pass};
        if (pass->metric->settle &&
            !pass->metric->settle(pass->options[account->variant], &timeline, account->settled))
            return false;
    }
    return true;
}

static VmafxStatus complete_frame(Ledger *ledger, uint32_t frame, VmafxError *error)
{
    for (const Account *account = ledger->accounts;
         account < ledger->accounts + ledger->account_count; account++)
        VX_TRY(write_outputs(account, OUTPUT_SETTLED, frame, account->settled, error));
    for (int i = 0; i < ledger->predictor_count; i++)
        VX_TRY(vx_predictor_run(&ledger->predictors[i], frame, error));
    ledger->table.frames_scored++;
    for (const Listener *listener = ledger->listeners; listener; listener = listener->next)
        VX_TRY(listener->on_frame(listener->user, &ledger->table, frame, error));
    return VMAFX_OK;
}

static VmafxStatus complete_waiting_frames(Ledger *ledger, VmafxError *error)
{
    for (; ledger->waiting; ledger->waiting--) {
        const int later = ledger->waiting - 1;
        if (!ledger->scored[LEDGER_WINDOW - 1 - later])
            continue;
        if (!settle(ledger, later))
            break;
        VX_TRY(complete_frame(ledger, ledger->last_frame - (uint32_t)later, error));
    }
    return VMAFX_OK;
}

VmafxStatus vx_ledger_enter(Ledger *ledger, uint32_t frame, Presence presence, const uint8_t *sums,
                            const double *values, VmafxError *error)
{
    if (presence == INPUT_ABSENT)
        return ledger->age ? vx_ledger_end(ledger, error) : VMAFX_OK;
    for (Account *account = ledger->accounts; account < ledger->accounts + ledger->account_count;
         account++) {
        const Job *job = account->job;
        const double *own = values + vx_values_at(job, ledger->input, account->variant);
        if (presence == INPUT_SCORED)
            VX_TRY(write_outputs(account, 0, frame, own, error));
        if (account->base_output >= 0) {
            memmove(account->base, account->base + 1, sizeof account->base - sizeof(double));
            account->base[LEDGER_WINDOW - 1] = own[account->base_output];
        }
        if (account->totals && job->pass.every_frame && presence != INPUT_NEIGHBOUR) {
            for (size_t i = 0; i < job->pass.sums_size / sizeof(uint64_t); i++)
                account->totals[i] += ((const uint64_t *)(sums + job->sums_at))[i];
        }
    }
    memmove(ledger->scored, ledger->scored + 1, LEDGER_WINDOW - 1);
    ledger->scored[LEDGER_WINDOW - 1] = presence == INPUT_SCORED;
    ledger->frames_summed += presence != INPUT_NEIGHBOUR;
    ledger->last_frame = frame;
    ledger->age++;
    ledger->waiting++;
    return complete_waiting_frames(ledger, error);
}

VmafxStatus vx_ledger_end(Ledger *ledger, VmafxError *error)
{
    if (ledger->ended)
        return VMAFX_OK;
    ledger->ended = true;
    VX_TRY(complete_waiting_frames(ledger, error));
    for (int i = 0; i < ledger->account_count && ledger->frames_summed; i++) {
        const Account *account = &ledger->accounts[i];
        const Pass *pass = &account->job->pass;
        if (!account->totals || !pass->every_frame)
            continue;
        double values[VX_MAX_OUTPUTS] = {0};
        pass->metric->aggregate(pass, account->totals, ledger->frames_summed,
                                (Subject){ledger->input, account->variant, ledger->age}, values);
        VX_TRY(write_outputs(account, OUTPUT_AGGREGATE, 0, values, error));
    }
    return VMAFX_OK;
}

void vx_ledger_free(Ledger *ledger)
{
    vx_table_free(&ledger->table);
    vx_arena_free(&ledger->arena);
}
