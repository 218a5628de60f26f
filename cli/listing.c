/* --help and the --list flags. */
#include <jansson.h>

#include "cli.h"
#include "os/console.h"
#include "os/file.h"

static const char *const help[] = {
    "Usage: vmaf -r REFERENCE -d DISTORTED [-d DISTORTED]... [flags]\n"
    "\n"
    "Measures video quality with VMAF and its companion metrics.\n"
    "\n"
    "Examples:\n"
    "  vmaf -r ref.y4m -d dis.y4m\n"
    "  vmaf -r ref.y4m -d dis.y4m -m vmaf_v0.6.1neg --feature psnr -o scores.json\n"
    "  vmaf -r ref.yuv -d dis.yuv -w 1920 -h 1080 -p 420 -b 10\n"
    "  vmaf -r master.mov -d 1080p.mp4 -d 720p.mp4 -d 360p.mkv --report ladder.html\n"
    "  ffmpeg -i dis.mp4 -f yuv4mpegpipe - | vmaf -r ref.y4m -d -\n",

    "Inputs (Y4M, raw video, containers or still images; - is standard input):\n"
    "  -r, --reference FILE       the original\n"
    "  -d, --distorted FILE       a video to judge; several are scored in one pass\n"
    "  -w, --width N              raw video needs these four\n"
    "  -h, --height N\n"
    "  -p, --pixel_format 420|422|444\n"
    "  -b, --bitdepth 8|10|12|16\n"
    "  --frames A:B               score frames A to B-1, exactly as in the whole run\n"
    "  --frame_cnt N              end the videos after N frames\n"
    "  --frame_skip_ref N         drop the reference's first N frames\n"
    "  --frame_skip_dist N        drop the distorted videos' first N frames\n"
    "  --subsample N              score every Nth frame\n"
    "  --scale bicubic|bilinear|lanczos|none\n"
    "                             how to reach the reference's size; none refuses\n"
    "  --align check|auto|off     warn of offsets, drops and repeats; auto corrects them\n",

    "Metrics:\n"
    "  -m, --model MODEL          NAME or FILE.json (default vmaf_v0.6.1), or items joined by ':'\n"
    "                             version=NAME  path=FILE  name=SERIES  disable_clip\n"
    "                             enable_transform  EXTRACTOR.OPTION=VALUE\n"
    "  --feature EXTRACTOR[=option=value:option=value...]\n"
    "  -n, --no_prediction        features only\n"
    "  --aom_ctc v1.0..v7.0       AOM's common test conditions\n"
    "  --nflx_ctc v1.0            Netflix's\n"
    "  --tiny-model FILE.onnx     a learned model; also --tiny-device NAME, --tiny-threads N\n"
    "  --no-reference             score without -r, by measures that need none\n"
    "  --list-models, --list-features\n",

    "Results (without -o, the means go to standard output):\n"
    "  -o, --output FILE          the log; - is standard output, {} the distorted file's stem\n"
    "  --xml, --json, --csv, --sub, --ndjson\n"
    "                             its format; otherwise the extension decides, else XML\n"
    "  --precision legacy|max|full|1..17\n"
    "  --pool LIST                also pool by median, stddev or percN, as in median,perc5\n"
    "  --summary FILE.csv|.json   one line for each distorted video\n"
    "  --report FILE.html         one page with charts and the worst frames\n"
    "  --strict                   exit 3 after a warning about the inputs\n"
    "  --min_score X              exit 4 if a model's mean is below X\n"
    "  -q, --quiet                no progress bar\n",

    "Hardware (no choice here changes a score):\n"
    "  --threads N                at most N workers (default: all cores; 0: none)\n"
    "  --backend auto|cpu|cuda|hip|sycl\n"
    "  --device N                 which of the back end's devices\n"
    "  --no_cuda, --no_hip, --no_sycl, --hip_device N, --sycl_device N\n"
    "  --cpumask BITS             turn off: 1 NEON, 8 AVX2, 16 AVX-512, 32 AVX-512 VNNI\n"
    "  --gpumask N                not 0: stay on the CPU\n"
    "  --feature_impl c|rust\n"
    "  --list-backends\n",

    "  -v, --version\n"
    "  --help\n",

    "Exit status: 0 success, 1 usage, 3 --strict, 4 --min_score, 100 the back end cannot run,\n"
    "130 interrupted, 234 a frame cannot be scored, 255 any other failure.\n",
};

void print_help(void)
{
    for (size_t i = 0; i < COUNT(help); i++)
        printf("%s%s", i ? "\n" : "", help[i]);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_words(const char *heading, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        printf("%s%s", i ? ", " : heading, json_string_value(json_array_get(words, i)));
}

static void print_model(const json_t *model)
{
    printf("%-28s %s%s\n", text_of(model, "name"), text_of(model, "description"),
           json_is_true(json_object_get(model, "default")) ? " (default)" : "");
    if (*text_of(model, "remedy"))
        printf("%-28s MISSING: %s\n", "", text_of(model, "remedy"));
}

static void print_feature(const json_t *feature)
{
    printf("%s: %s", text_of(feature, "name"), text_of(feature, "summary"));
    print_words("\n  back ends: ", json_object_get(feature, "backends"));
    if (json_is_true(json_object_get(feature, "rust")))
        printf("\n  in Rust: %s_rust", text_of(feature, "name"));
    print_words("\n  outputs: ", json_object_get(feature, "outputs"));
    const json_t *options = json_object_get(feature, "options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        printf("\n  %s=", text_of(option, "name"));
        json_dumpf(json_object_get(option, "default"), stdout,
                   JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        printf("  %s", text_of(option, "help"));
        print_words(": ", json_object_get(option, "choices"));
    }
    puts("\n");
}

/* JSON for programs, and text for a person at a terminal. */
VmafxStatus print_listing(Action action, VmafxError *error)
{
    const VmafxTopic topic = action == ACTION_LIST_MODELS     ? VMAFX_TOPIC_MODELS
                             : action == ACTION_LIST_FEATURES ? VMAFX_TOPIC_FEATURES
                                                              : VMAFX_TOPIC_BACKENDS;
    char *text;
    TRY(vmafx_describe(topic, &text, error));
    json_t *listing = topic != VMAFX_TOPIC_BACKENDS && vx_is_terminal(VX_STANDARD_OUTPUT)
                          ? json_loads(text, 0, NULL)
                          : NULL;
    const json_t *list = json_object_iter_value(json_object_iter(listing));
    for (size_t i = 0; i < json_array_size(list); i++)
        (topic == VMAFX_TOPIC_MODELS ? print_model : print_feature)(json_array_get(list, i));
    if (!listing)
        puts(text);
    json_decref(listing);
    vmafx_free(text);
    return VMAFX_OK;
}
