/* Generated from rust/abi by `rust/generate-header`; do not edit. */
// clang-format off

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VX_RUST_WORDS 16

#define VX_RUST_HISTORY 3

#define VX_RUST_MESSAGE_SIZE 508

typedef enum VxRustStatus {
  VX_RUST_STATUS_OK,
  VX_RUST_STATUS_OPTION,
  VX_RUST_STATUS_FRAME,
  VX_RUST_STATUS_OUTPUT,
  VX_RUST_STATUS_MEMORY,
  VX_RUST_STATUS_PANIC,
} VxRustStatus;

// A metric with one set of options, for one format. Many threads may use it at once.
typedef struct VxRustTwin VxRustTwin;

typedef struct VxRustRegression {
  size_t feature_count;
  double gamma;
  double rho;
  // Each is its coefficient, then a value for every feature.
  const double *vectors;
  size_t vector_count;
  bool normalised;
  // The score's, then each feature's.
  const double *slopes;
  const double *intercepts;
  bool corrects_chroma;
  double correction_strength;
  size_t chroma_feature;
  size_t luma_feature;
} VxRustRegression;

typedef struct VxRustScale {
  bool transformed;
  bool has_term[3];
  double term[3];
  // The x and y of each.
  const double *knots;
  size_t knot_count;
  bool at_most_input;
  bool at_least_input;
  bool clipped;
  double clip[2];
} VxRustScale;

// Untouched by a call that succeeds.
typedef struct VxRustError {
  enum VxRustStatus status;
  char message[VX_RUST_MESSAGE_SIZE];
} VxRustError;

typedef struct VxRustFormat {
  // Of luma, then of chroma.
  size_t width[2];
  size_t height[2];
  uint32_t depth;
  bool has_chroma;
  bool half_width_chroma;
  bool half_height_chroma;
} VxRustFormat;

typedef struct VxRustOption {
  const char *name;
  bool is_text;
  double number;
  // NULL if it is not set.
  const char *text;
} VxRustOption;

// `warn` is called from any thread. `input` is -1 for the whole run.
typedef struct VxRustLog {
  void *user;
  void (*warn)(void *user, int32_t input, const char *code, const char *message);
} VxRustLog;

// Only `log` must outlive the call.
typedef struct VxRustSetup {
  const char *metric;
  struct VxRustFormat format;
  size_t inputs;
  // The run's number for each of them, or null if the run has only one.
  const int32_t *input_numbers;
  const struct VxRustOption *options;
  size_t option_count;
  // Every later `values` has an element for each of these names.
  const char *const *outputs;
  size_t output_count;
  struct VxRustLog log;
} VxRustSetup;

typedef struct VxRustNeeds {
  // A bit for each plane.
  uint32_t reference_planes;
  uint32_t distorted_planes;
  uint32_t reference_history;
  uint32_t frames_before;
  uint32_t frames_after;
  bool every_frame;
} VxRustNeeds;

// Planes that are not needed may be NULL. Nothing is assumed about alignment.
typedef struct VxRustPicture {
  const uint8_t *data[3];
  // In bytes.
  ptrdiff_t stride[3];
} VxRustPicture;

typedef struct VxRustPair {
  uint32_t frame;
  uint32_t input;
  // This frame's, then as many earlier ones as are needed.
  struct VxRustPicture references[VX_RUST_HISTORY];
  struct VxRustPicture distorted;
} VxRustPair;

typedef struct VxRustSums {
  uint64_t words[VX_RUST_WORDS];
} VxRustSums;

typedef struct VxRustTimeline {
  size_t frame;
  // The frame of `values[0]`.
  size_t first;
  const double *values;
  size_t count;
  bool ended;
} VxRustTimeline;

// The words of the sums, each added over all frames in 128 bits.
typedef struct VxRustTotals {
  uint64_t low[VX_RUST_WORDS];
  uint64_t high[VX_RUST_WORDS];
  uint64_t frames;
} VxRustTotals;

// `regressed` is the score before transform and clip.
bool vx_rust_predict(const struct VxRustRegression *regression,
                     const struct VxRustScale *scale,
                     const double *features,
                     double *regressed,
                     double *score,
                     struct VxRustError *error);

// Sorts `regressed`, and writes four statistics: bagging, deviation, and the interval's ends.
bool vx_rust_bootstrap(const struct VxRustScale *scale,
                       double *regressed,
                       size_t count,
                       double *statistics,
                       struct VxRustError *error);

bool vx_rust_has_twin(const char *metric);

// NULL if it fails.
struct VxRustTwin *vx_rust_open(const struct VxRustSetup *setup,
                                struct VxRustNeeds *needs,
                                struct VxRustError *error);

// Takes NULL too.
void vx_rust_close(struct VxRustTwin *twin);

bool vx_rust_measure(const struct VxRustTwin *twin,
                     const struct VxRustPair *pair,
                     struct VxRustSums *sums,
                     struct VxRustError *error);

void vx_rust_score(const struct VxRustTwin *twin,
                   const struct VxRustSums *sums,
                   int32_t input,
                   uint32_t age,
                   double *values);

// False if it needs a later frame.
bool vx_rust_settle(const struct VxRustTwin *twin,
                    const struct VxRustTimeline *timeline,
                    double *values);

void vx_rust_aggregate(const struct VxRustTwin *twin,
                       const struct VxRustTotals *totals,
                       int32_t input,
                       double *values);
