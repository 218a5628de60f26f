/* Each allocation and each thread start fails in turn: an error, no leak, and no partial log. */
#include "../support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/models.h"
#include "metric/cvvdp/trained.h"
#include "twin/twin.h"

static atomic_long countdown; /* the call that takes it to zero fails */
static atomic_long blocks;

void *__real_calloc(size_t count, size_t size);
void __real_free(void *memory);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *memory);
char *__wrap_strdup(const char *text);
int __wrap_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void *__wrap_calloc(size_t count, size_t size)
{
    if (--countdown == 0)
        return NULL;
    blocks++;
    return __real_calloc(count, size);
}

void __wrap_free(void *memory)
{
    blocks -= memory != NULL;
    __real_free(memory);
}

char *__wrap_strdup(const char *text)
{
    char *copy = __wrap_calloc(1, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *user)
{
    return --countdown == 0 ? EAGAIN : __real_pthread_create(thread, attributes, run, user);
}

static void *json_memory(size_t size)
{
    return __wrap_calloc(1, size);
}

static void *plain_json_memory(size_t size)
{
    blocks++;
    return __real_calloc(1, size);
}

static void write_clip(const char *path, int seed)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("YUV4MPEG2 W40 H36 F25:1 It\n", file);
    for (int frame = 0; frame < 3; frame++) {
        fputs("FRAME\n", file);
        for (int i = 0; i < 40 * 36 * 3 / 2; i++)
            fputc((i + frame) * i / 16 % 200 + i % seed, file);
    }
    assert_int_equal(fclose(file), 0);
}

typedef struct Handles {
    VmafxModel *model;
    VmafxContext *context;
    VmafxLog *log;
    char *text;
} Handles;

static VmafxModel *kept_model;

static VmafxStatus score_files(Handles *h, VmafxError *error)
{
    static const VmafxSource distorted[] = {{"a.y4m", 0}, {"b.y4m", 1}};
    static const VmafxOption options[] = {
        {"display", "48x48"}, {"fps", "match"}, {"segments", "0.05s"}};
    static const VmafxQuestions questions = {sizeof questions, "mean>=101", "^(.)", "a"};
    VX_TRY(vmafx_create(
        &h->context, &VMAFX_INIT(VmafxConfig, .threads = 2, .inputs = 2, .backend = "cpu"), error));
    VX_TRY(vmafx_add_model(h->context, kept_model, VMAFX_PREDICT_ALL, error));
    VX_TRY(vmafx_add_feature(h->context, "psnr", &(VmafxOption){"enable_apsnr", "true"}, 1, error));
    VX_TRY(vmafx_log_open(
        &h->log, h->context,
        &VMAFX_INIT(VmafxLogConfig, .path = "log", .format = VMAFX_LOG_JSON, .pool = "median"),
        error));
    VX_TRY(vmafx_score_files(h->context,
                             &VMAFX_INIT(VmafxFiles, .reference = {"ref.y4m", 0},
                                         .distorted = distorted, .options = options,
                                         .option_count = 3),
                             error));
    char *answers;
    VX_TRY(vmafx_decide(h->context, &questions, &answers, error));
    vmafx_free(answers);
    VX_TRY(vmafx_timeline(h->context, 0, &answers, error));
    vmafx_free(answers);
    VX_TRY(vmafx_receipt(h->context, 1, &h->text, error));
    return vmafx_log_write(h->log, error);
}

static VmafxStatus plan_everything(Handles *h, VmafxError *error)
{
    VmafxRequest *request;
    VX_TRY(vmafx_parse_model(&request, "vmaf_v1.0.16_5d0h:cambi.eotf=pq", NULL, 0, error));
    const VmafxStatus loaded = vmafx_model_load_request(&h->model, request, error);
    vmafx_free(request);
    VX_TRY(loaded);
    VX_TRY(vmafx_create(&h->context, &VMAFX_INIT(VmafxConfig, .backend = "cpu"), error));
    VX_TRY(vmafx_add_model(h->context, h->model, VMAFX_PREDICT_ALL, error));
    for (const Metric *const *metric = vx_metrics; *metric; metric++) {
        if (!vx_only_in_rust(*metric)) /* Rust allocates with malloc, which is not counted */
            VX_TRY(vmafx_add_feature(h->context, (*metric)->name, NULL, 0, error));
    }
    const VmafxVideo video =
        VMAFX_INIT(VmafxVideo, .format = {320, 320, 8, VMAFX_CHROMA_420}, .frame_rate = {25, 1});
    return vmafx_start_videos(h->context, &video, &(const VmafxVideo *){&video}, 0, NULL, error);
}

static int entries_in(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void fail_each_in_turn(VmafxStatus (*job)(Handles *, VmafxError *), bool writes_log)
{
    const long blocks_before = blocks;
    const int files_before = entries_in(".");
    const int descriptors_before = entries_in("/proc/self/fd");
    int refusals = 0;
    for (long turn = 1;; turn++) {
        Handles handles = {0};
        VmafxError error = {0};
        countdown = turn;
        const VmafxStatus status = job(&handles, &error);
        vmafx_log_destroy(handles.log);
        vmafx_destroy(handles.context);
        vmafx_model_destroy(handles.model);
        vmafx_free(handles.text);
        const bool struck = countdown <= 0;
        countdown = 0;
        if (status != VMAFX_OK &&
            (!struck || status != VMAFX_ERROR_MEMORY || error.status != status))
            fail_msg("turn %ld: status %d: %s", turn, status, error.message);
        if (blocks != blocks_before)
            fail_msg("turn %ld: %ld blocks leaked", turn, blocks - blocks_before);
        assert_int_equal(unlink("log") == 0, writes_log && status == VMAFX_OK);
        assert_int_equal(entries_in("."), files_before);
        assert_int_equal(entries_in("/proc/self/fd"), descriptors_before);
        refusals += status != VMAFX_OK;
        if (!struck)
            break;
    }
    assert_true(refusals > 100);
}

static VmafxModel *default_model(void)
{
    VmafxModel *model;
    need_model(VX_DEFAULT_MODEL);
    assert_ok(
        vmafx_model_load(&model, &VMAFX_INIT(VmafxModelConfig, .version = VX_DEFAULT_MODEL), NULL));
    return model;
}

UNIT_TEST(scoring_files_into_a_log)
{
    json_set_alloc_funcs(json_memory, __wrap_free);
    kept_model = default_model();
    write_clip("ref.y4m", 1);
    write_clip("a.y4m", 3);
    write_clip("b.y4m", 7);
    fail_each_in_turn(score_files, true);
    vmafx_model_destroy(kept_model);
    assert_int_equal(unlink("ref.y4m") | unlink("a.y4m") | unlink("b.y4m"), 0);
}

/* Jansson's parser does not check its own allocations, so those do not fail here. */
UNIT_TEST(loading_a_model_and_planning_every_metric)
{
    json_set_alloc_funcs(plain_json_memory, __wrap_free);
    need_model("vmaf_v1.0.16_5d0h");
    if (!vx_cvvdp_has_data())
        skip_because("this build lacks cvvdp's data");
    fail_each_in_turn(plan_everything, false);
}

UNIT_TEST(a_repeated_overload_holds_no_more_memory)
{
    static char value[4096];
    memset(value, '1', sizeof value - 1);
    VmafxModel *model = default_model();
    assert_ok(vmafx_model_set_option(model, "vif", "vif_enhn_gain_limit", value, NULL));
    const long blocks_before = blocks;
    for (int i = 0; i < 1000; i++)
        assert_ok(vmafx_model_set_option(model, "vif", "vif_enhn_gain_limit", value, NULL));
    assert_int_equal(blocks, blocks_before);
    vmafx_model_destroy(model);
}

int main(void)
{
    char folder[] = "/tmp/vmafx-allocation-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scoring_files_into_a_log),
        cmocka_unit_test(loading_a_model_and_planning_every_metric),
        cmocka_unit_test(a_repeated_overload_holds_no_more_memory),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failures;
}
