/* `vmaf search`: the cheapest setting of an encoder that reaches a score. */
#pragma once

#include <jansson.h>

#include "../flags.h"
#include "base/environment.h"
#include "next.h"
#include "os/path.h"
#include "os/process.h"
#include "pieces.h"

enum { MAX_LISTED = 16, MAX_EXTRA_WORDS = 256 };

static inline const char *text_in(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static inline double number_in(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

/* ---- encoder.c ---- */

typedef struct Encoder {
    const char *name;
    const char *option; /* that is searched, without its dash */
    Dial dial;
    int usual_setting;
    const char *preset_option;
    const char *bit_rate;    /* that makes the option alone decide; or NULL */
    const char *zone_name;   /* for Av1an */
    const char *zone_option; /* with what parts it from its value */
    const char *container;   /* of the probes */
} Encoder;

/* `quality_option` is NAME:LOW:HIGH or NULL. It must outlive the encoder, and is changed. */
VmafxStatus find_encoder(Encoder *encoder, const char *name, char *quality_option,
                         VmafxError *error);
double value_of(const Encoder *encoder, int setting);

/* ---- order.c ---- */

typedef struct Numbers {
    double list[MAX_LISTED];
    size_t count;
} Numbers;

/* What the command line asks for. */
typedef struct Order {
    Arguments scoring; /* first, so that its flags find their fields */
    Numbers targets;
    Numbers sizes;
    const char *encoder_name;
    const char *quality_option;
    const char *preset;
    const char *ffmpeg;
    const char *cache;
    const char *zones;
    bool per_shot;
    bool json;
    char **extra; /* more output options for FFmpeg */
    size_t extra_count;
    Encoder encoder;
    Environment environment;
    Arena arena;
} Order;

VmafxStatus parse_order(Order *order, int count, char **words, VmafxError *error);
void free_order(Order *order);
void print_search_help(void);

/* ---- title.c ---- */

typedef struct Stretch {
    uint32_t first_frame;
    uint32_t end_frame;
} Stretch;

typedef struct Title {
    VmafxContext *survey;
    bool surveyed;
    json_t *facts;      /* as in a receipt */
    const char *matrix; /* of Y'CbCr, if it is stated */
    uint32_t frames;    /* before the survey: what the file states, or 0 */
    VmafxRatio rate;
    uint64_t frame_bytes; /* about */
} Title;

/* Close it whatever the result. */
VmafxStatus open_title(Title *title, const Order *order, VmafxError *error);

/* Reads all of it, once, for its shots and for what tells its pieces apart. */
VmafxStatus survey_title(Title *title, const Order *order, VmafxError *error);
VmafxStatus describe_piece(const Title *title, Piece *piece, uint32_t frames, VmafxError *error);
void close_title(Title *title);

/* ---- sample.c ---- */

/* Decoded frames of the title, as Y4M in a temporary file. */
typedef struct Sample {
    int file;
    uint64_t bytes;
    uint32_t frames;
    size_t pieces; /* 0: it is the whole stretch */
    uint64_t fingerprint;
    unsigned width;
    unsigned height;
} Sample;

typedef struct Tape Tape;

/* All of the stretch, or pieces that stand for it. An empty stretch is the whole title. Close the
 * file whatever the result. */
VmafxStatus take_sample(Sample *sample, Tape *tape, Stretch stretch, VmafxError *error);

/* ---- command.c ---- */

typedef struct Command {
    const char *words[MAX_EXTRA_WORDS + 64]; /* they end with NULL */
    size_t count;
    char text[4 * MAX_VALUE]; /* of the words that were formatted */
    size_t used;
} Command;

/* One encode. Without a size it keeps the title's. */
typedef struct Rung {
    unsigned width;
    unsigned height;
    int setting;
} Rung;

void decoding_command(Command *command, const Order *order, const Title *title,
                      uint32_t first_frame);
void probing_command(Command *command, const Order *order, const Title *title, Rung rung);
void encoding_command(Command *command, const Order *order, const Title *title, Rung rung);
void zoned_command(Command *command, const Order *order);

/* ---- ffmpeg.c ---- */

typedef struct Errand {
    const char *const *words;
    const Sample *input; /* or NULL */
    VmafxStatus (*take)(void *user, const uint8_t *data, size_t bytes, VmafxError *error);
    void *user;
} Errand;

/* All zero while none runs. */
typedef struct Ffmpeg {
    const char *program;
    Child child;
    int messages;
} Ffmpeg;

VmafxStatus start_ffmpeg(Ffmpeg *ffmpeg, const Order *order, const Errand *errand,
                         VmafxError *error);

/* Hands so many bytes of its output to `take`, or fewer if it ends first. If it fails, its messages
 * are printed. */
VmafxStatus read_ffmpeg(Ffmpeg *ffmpeg, const Errand *errand, uint64_t bytes, VmafxError *error);
void stop_ffmpeg(Ffmpeg *ffmpeg);

/* From its start to its end. */
VmafxStatus run_ffmpeg(const Order *order, const Errand *errand, VmafxError *error);
VmafxStatus open_temporary(const Order *order, int *file, VmafxError *error);
VmafxStatus append_to(int file, uint64_t *size, const void *data, size_t bytes, VmafxError *error);

/* ---- tape.c ---- */

/* The title's frames, from an FFmpeg that waits between one stretch and the next. */
struct Tape {
    const Order *order;
    Title *title;
    Ffmpeg ffmpeg;
    uint32_t position; /* of its next frame */
    char header[256];  /* of its Y4M */
    unsigned width;
    unsigned height;
    uint64_t frame_bytes; /* with its mark; 0 until the header is in */
};

/* Forwards only. Stop its FFmpeg whatever the result. */
VmafxStatus wind_tape(Tape *tape, uint32_t frame, VmafxError *error);

/* Hands on the frames before `end_frame`. */
VmafxStatus play_tape(Tape *tape, uint32_t end_frame, const Errand *errand, VmafxError *error);

/* ---- cache.c ---- */

/* Tells things apart, however their bytes are divided. It is no defence against anyone. */
typedef struct Fingerprint {
    uint64_t state;
    uint64_t bytes;
    uint8_t rest[8];
} Fingerprint;

void fingerprint_add(Fingerprint *fingerprint, const void *data, size_t bytes);
void fingerprint_text(Fingerprint *fingerprint, const char *text);
uint64_t fingerprint_value(const Fingerprint *fingerprint);

/* `folder` is empty if nothing is kept. */
VmafxStatus open_cache(char folder[VX_PATH_BYTES], const char *asked, VmafxError *error);
json_t *recall(const char *folder, uint64_t key);
VmafxStatus remember(const char *folder, uint64_t key, const json_t *entry, VmafxError *error);

/* Replaces the file whole or not at all. */
VmafxStatus write_whole(const char *path, const char *text, VmafxError *error);

/* ---- probe.c ---- */

typedef struct Prober {
    const Order *order;
    const Title *title;
    Arguments scoring;
    char cache[VX_PATH_BYTES];
    Fingerprint circumstances; /* all that decides a probe but its sample and its command */
    char series[128];          /* these two are known after the first probe */
    bool lower_is_better;
    json_t *remarks; /* the codes of the warnings and notes that were printed */
} Prober;

/* Close it whatever the result. */
VmafxStatus open_prober(Prober *prober, const Order *order, const Title *title, VmafxError *error);
VmafxStatus make_probe(Prober *prober, const Sample *sample, Rung rung, Probe *probe, bool *cached,
                       VmafxError *error);
void close_prober(Prober *prober);

/* ---- answer.c ---- */

void print_probe(const Order *order, const char *series, const json_t *probe);

/* `answer` is what --json prints. */
void print_answer(const Order *order, const json_t *answer);
VmafxStatus check_zones(const Order *order, VmafxError *error);
VmafxStatus write_zones(const Order *order, const json_t *shots, VmafxError *error);

/* Says which targets were not reached, and how near the search got. */
bool report_misses(const Order *order, const json_t *answer);
