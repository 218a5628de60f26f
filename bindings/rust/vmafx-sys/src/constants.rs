//! Enumerations are integers, so that a value from a newer library is no undefined behaviour.

use std::os::raw::c_uint;

pub const VMAFX_MAX_SIDE: c_uint = 16384;
pub const VMAFX_MAX_INPUTS: c_uint = 32;
/// The first and the last frame, for `vmafx_pool`.
pub const VMAFX_ALL_FRAMES: (u32, u32) = (0, u32::MAX);

pub type VmafxStatus = c_uint;
pub const VMAFX_OK: VmafxStatus = 0;
pub const VMAFX_ERROR_USAGE: VmafxStatus = 1;
pub const VMAFX_ERROR_NAME: VmafxStatus = 2;
pub const VMAFX_ERROR_OPTION: VmafxStatus = 3;
pub const VMAFX_ERROR_MODEL: VmafxStatus = 4;
pub const VMAFX_ERROR_INPUT: VmafxStatus = 5;
pub const VMAFX_ERROR_FRAME: VmafxStatus = 6;
pub const VMAFX_ERROR_BACKEND: VmafxStatus = 7;
pub const VMAFX_ERROR_OUTPUT: VmafxStatus = 8;
pub const VMAFX_ERROR_NO_SCORE: VmafxStatus = 9;
pub const VMAFX_ERROR_MEMORY: VmafxStatus = 10;
pub const VMAFX_ERROR_CANCELLED: VmafxStatus = 11;

pub type VmafxTopic = c_uint;
pub const VMAFX_TOPIC_MODELS: VmafxTopic = 0;
pub const VMAFX_TOPIC_FEATURES: VmafxTopic = 1;
pub const VMAFX_TOPIC_BACKENDS: VmafxTopic = 2;
pub const VMAFX_TOPIC_OPTIONS: VmafxTopic = 3;

pub const VMAFX_PREDICT_NONE: c_uint = 0;
pub const VMAFX_PREDICT_SCORE: c_uint = 1;
pub const VMAFX_PREDICT_BOOTSTRAP: c_uint = 2;
pub const VMAFX_PREDICT_ALL: c_uint = 3;

pub type VmafxChroma = c_uint;
pub const VMAFX_CHROMA_420: VmafxChroma = 0;
pub const VMAFX_CHROMA_422: VmafxChroma = 1;
pub const VMAFX_CHROMA_444: VmafxChroma = 2;
pub const VMAFX_CHROMA_400: VmafxChroma = 3;
pub const VMAFX_CHROMA_411: VmafxChroma = 4;

pub type VmafxRange = c_uint;
pub const VMAFX_RANGE_UNKNOWN: VmafxRange = 0;
pub const VMAFX_RANGE_LIMITED: VmafxRange = 1;
pub const VMAFX_RANGE_FULL: VmafxRange = 2;

pub const VMAFX_FLIP_X: c_uint = 1;
pub const VMAFX_FLIP_Y: c_uint = 2;
pub const VMAFX_TRANSPOSE: c_uint = 4;

pub const VMAFX_PLANE_Y: c_uint = 1;
pub const VMAFX_PLANE_CB: c_uint = 2;
pub const VMAFX_PLANE_CR: c_uint = 4;

pub type VmafxHandleType = c_uint;
pub const VMAFX_HANDLE_OPAQUE_FD: VmafxHandleType = 0;
pub const VMAFX_HANDLE_DMA_BUF: VmafxHandleType = 1;
pub const VMAFX_HANDLE_WIN32: VmafxHandleType = 2;

pub type VmafxSpelling = c_uint;
pub const VMAFX_SPELL_FLAG: VmafxSpelling = 0;
pub const VMAFX_SPELL_KEYWORD: VmafxSpelling = 1;
pub const VMAFX_SPELL_JSON: VmafxSpelling = 2;
pub const VMAFX_SPELL_COLUMN: VmafxSpelling = 3;

pub type VmafxSeriesKind = c_uint;
pub const VMAFX_SERIES_FEATURE: VmafxSeriesKind = 0;
pub const VMAFX_SERIES_MODEL: VmafxSeriesKind = 1;
pub const VMAFX_SERIES_BOOTSTRAP: VmafxSeriesKind = 2;
pub const VMAFX_SERIES_AGGREGATE: VmafxSeriesKind = 3;

pub type VmafxListing = c_uint;
pub const VMAFX_LISTED_NEVER: VmafxListing = 0;
pub const VMAFX_LISTED_IN_FULL: VmafxListing = 1;
pub const VMAFX_LISTED_ALWAYS: VmafxListing = 2;

pub type VmafxLogFormat = c_uint;
pub const VMAFX_LOG_XML: VmafxLogFormat = 0;
pub const VMAFX_LOG_JSON: VmafxLogFormat = 1;
pub const VMAFX_LOG_CSV: VmafxLogFormat = 2;
pub const VMAFX_LOG_SUB: VmafxLogFormat = 3;
pub const VMAFX_LOG_NDJSON: VmafxLogFormat = 4;
pub const VMAFX_LOG_TABLE: VmafxLogFormat = 5;
pub const VMAFX_LOG_TABLE_CSV: VmafxLogFormat = 6;
pub const VMAFX_LOG_TABLE_JSON: VmafxLogFormat = 7;
pub const VMAFX_LOG_HTML: VmafxLogFormat = 8;
pub const VMAFX_LOG_LADDER: VmafxLogFormat = 9;
