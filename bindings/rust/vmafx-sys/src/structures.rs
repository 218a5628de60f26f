use std::marker::{PhantomData, PhantomPinned};
use std::os::raw::{c_char, c_int, c_uint, c_void};

use crate::constants::*;

/// What a handle points at: it cannot be made, moved or sent.
type Opaque = PhantomData<(*mut u8, PhantomPinned)>;

#[repr(C)]
pub struct VmafxModel([u8; 0], Opaque);

#[repr(C)]
pub struct VmafxContext([u8; 0], Opaque);

#[repr(C)]
pub struct VmafxLog([u8; 0], Opaque);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxError {
    pub status: VmafxStatus,
    pub message: [c_char; 1020],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxModelConfig {
    pub size: usize,
    pub version: *const c_char,
    pub path: *const c_char,
    pub name: *const c_char,
    pub disable_clip: bool,
    pub enable_transform: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxConfig {
    pub size: usize,
    pub threads: c_uint,
    pub subsample: c_uint,
    pub inputs: c_uint,
    pub cpu_mask: u64,
    pub backend: *const c_char,
    pub default_backend: *const c_char,
    pub excluded_backends: *const c_char,
    pub device: c_uint,
    pub device_context: *mut c_void,
    pub feature_impl: *const c_char,
    pub lenient: bool,
    pub on_warning: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            input: c_int,
            code: *const c_char,
            message: *const c_char,
        ),
    >,
    pub user: *mut c_void,
    pub on_note: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            input: c_int,
            code: *const c_char,
            message: *const c_char,
        ),
    >,
    pub memory: u64,
    pub devices: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxOption {
    pub name: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxLearnedConfig {
    pub size: usize,
    pub path: *const c_char,
    pub device: *const c_char,
    pub threads: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxRequest {
    pub subject: *const c_char,
    pub items: *const VmafxOption,
    pub item_count: usize,
    pub series: *const c_char,
    pub shorthand: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxFormat {
    pub width: c_uint,
    pub height: c_uint,
    pub depth: c_uint,
    pub chroma: VmafxChroma,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxRatio {
    pub numerator: c_uint,
    pub denominator: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxArea {
    pub left: c_uint,
    pub top: c_uint,
    pub width: c_uint,
    pub height: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxVideo {
    pub size: usize,
    pub format: VmafxFormat,
    pub chroma_width: c_uint,
    pub chroma_height: c_uint,
    pub rgb: bool,
    pub interlaced: bool,
    pub range: VmafxRange,
    pub matrix: c_uint,
    pub transfer: c_uint,
    pub primaries: c_uint,
    pub siting: c_uint,
    pub crop: VmafxArea,
    pub orientation: c_uint,
    pub sample_aspect: VmafxRatio,
    pub frame_rate: VmafxRatio,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxNeeds {
    pub size: usize,
    pub reference_planes: c_uint,
    pub distorted_planes: c_uint,
    pub frames_before: c_uint,
    pub frames_after: c_uint,
    pub frames_held: c_uint,
    pub on_device: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxFrame {
    pub size: usize,
    pub data: [*const c_void; 3],
    pub stride: [isize; 3],
    pub semiplanar: bool,
    pub on_device: bool,
    pub stream: *mut c_void,
    pub event: *mut c_void,
    pub unscored: bool,
    pub read: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            data: *const *mut c_void,
            stride: *const isize,
            error: *mut VmafxError,
        ) -> VmafxStatus,
    >,
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
    pub user: *mut c_void,
    pub high_bits: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxSource {
    pub path: *const c_char,
    pub skip_frames: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxInput {
    pub size: usize,
    pub path: *const c_char,
    pub label: *const c_char,
    pub skip_frames: u32,
    pub stream: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxFiles {
    pub size: usize,
    pub reference: VmafxSource,
    pub distorted: *const VmafxSource,
    pub raw_format: VmafxFormat,
    pub frame_limit: u32,
    pub first_frame: u32,
    pub end_frame: u32,
    pub scale: *const c_char,
    pub align: *const c_char,
    pub map_files: bool,
    pub on_progress: Option<unsafe extern "C" fn(user: *mut c_void, done: u64, total: u64) -> bool>,
    pub user: *mut c_void,
    pub decoder: *const c_char,
    pub reference_input: *const VmafxInput,
    pub distorted_inputs: *const *const VmafxInput,
    pub options: *const VmafxOption,
    pub option_count: usize,
    pub spelling: VmafxSpelling,
    pub plain_files: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxStill {
    pub input: c_uint,
    pub frame: u32,
    pub max_side: c_uint,
    pub crop: bool,
    pub png: [*mut c_void; 2],
    pub png_bytes: [usize; 2],
    pub left: c_uint,
    pub top: c_uint,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxSeries {
    pub size: usize,
    pub name: *const c_char,
    pub key: *const c_char,
    pub kind: VmafxSeriesKind,
    pub first_frame: u32,
    pub end_frame: u64,
    pub aggregate: f64,
    pub lower_is_better: bool,
    pub listing: VmafxListing,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxSegment {
    pub size: usize,
    pub first_frame: u32,
    pub end_frame: u64,
    pub start: f64,
    pub bit_rate: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxQuestions {
    pub size: usize,
    pub require: *const c_char,
    pub group: *const c_char,
    pub anchor: *const c_char,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxPoint {
    pub rate: f64,
    pub score: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct VmafxLogConfig {
    pub size: usize,
    pub path: *const c_char,
    pub format: VmafxLogFormat,
    pub input: c_uint,
    pub precision: c_uint,
    pub pool: *const c_char,
    pub files: *const VmafxFiles,
    pub questions: *const VmafxQuestions,
    pub full_table: bool,
}

macro_rules! zero_by_default {
    ($($name:ident),* $(,)?) => {$(
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: zero is a value of every number, pointer and optional function.
                unsafe { std::mem::zeroed() }
            }
        }
    )*};
}

macro_rules! sized_by_default {
    ($($name:ident),* $(,)?) => {$(
        impl Default for $name {
            fn default() -> Self {
                // SAFETY: as above.
                Self { size: std::mem::size_of::<Self>(), ..unsafe { std::mem::zeroed() } }
            }
        }
    )*};
}

zero_by_default!(
    VmafxError,
    VmafxOption,
    VmafxRequest,
    VmafxFormat,
    VmafxRatio,
    VmafxArea,
    VmafxSource,
    VmafxStill,
    VmafxPoint
);
sized_by_default!(
    VmafxModelConfig,
    VmafxConfig,
    VmafxLearnedConfig,
    VmafxVideo,
    VmafxNeeds,
    VmafxFrame,
    VmafxInput,
    VmafxFiles,
    VmafxSeries,
    VmafxSegment,
    VmafxQuestions,
    VmafxLogConfig
);
