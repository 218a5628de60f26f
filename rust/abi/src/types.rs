//! The plain data of the ABI. `layout.rs` checks each structure against the C header.

use std::os::raw::{c_char, c_void};

pub const VX_RUST_WORDS: usize = 16;
pub const VX_RUST_HISTORY: usize = 3;
pub const VX_RUST_MESSAGE_SIZE: usize = 508;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VxRustStatus {
    Ok,
    Option,
    Frame,
    Output,
    Memory,
    Panic,
}

/// Untouched by a call that succeeds.
#[repr(C)]
pub struct VxRustError {
    pub status: VxRustStatus,
    pub message: [c_char; VX_RUST_MESSAGE_SIZE],
}

/// `warn` is called from any thread. `input` is -1 for the whole run.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VxRustLog {
    pub user: *mut c_void,
    pub warn: unsafe extern "C" fn(
        user: *mut c_void,
        input: i32,
        code: *const c_char,
        message: *const c_char,
    ),
}

#[repr(C)]
pub struct VxRustOption {
    pub name: *const c_char,
    pub is_text: bool,
    pub number: f64,
    /// NULL if it is not set.
    pub text: *const c_char,
}

#[repr(C)]
pub struct VxRustFormat {
    /// Of luma, then of chroma.
    pub width: [usize; 2],
    pub height: [usize; 2],
    pub depth: u32,
    pub has_chroma: bool,
    pub half_width_chroma: bool,
    pub half_height_chroma: bool,
}

/// Only `log` must outlive the call.
#[repr(C)]
pub struct VxRustSetup {
    pub metric: *const c_char,
    pub format: VxRustFormat,
    pub inputs: usize,
    /// The run's number for each of them, or null if the run has only one.
    pub input_numbers: *const i32,
    pub options: *const VxRustOption,
    pub option_count: usize,
    /// Every later `values` has an element for each of these names.
    pub outputs: *const *const c_char,
    pub output_count: usize,
    pub log: VxRustLog,
}

#[repr(C)]
#[derive(Default)]
pub struct VxRustNeeds {
    /// A bit for each plane.
    pub reference_planes: u32,
    pub distorted_planes: u32,
    pub reference_history: u32,
    pub frames_before: u32,
    pub frames_after: u32,
    pub every_frame: bool,
}

/// Planes that are not needed may be NULL. Nothing is assumed about alignment.
#[repr(C)]
pub struct VxRustPicture {
    pub data: [*const u8; 3],
    /// In bytes.
    pub stride: [isize; 3],
}

#[repr(C)]
pub struct VxRustPair {
    pub frame: u32,
    pub input: u32,
    /// This frame's, then as many earlier ones as are needed.
    pub references: [VxRustPicture; VX_RUST_HISTORY],
    pub distorted: VxRustPicture,
}

#[repr(C)]
#[derive(Default)]
pub struct VxRustSums {
    pub words: [u64; VX_RUST_WORDS],
}

/// The words of the sums, each added over all frames in 128 bits.
#[repr(C)]
pub struct VxRustTotals {
    pub low: [u64; VX_RUST_WORDS],
    pub high: [u64; VX_RUST_WORDS],
    pub frames: u64,
}

#[repr(C)]
pub struct VxRustTimeline {
    pub frame: usize,
    /// The frame of `values[0]`.
    pub first: usize,
    pub values: *const f64,
    pub count: usize,
    pub ended: bool,
}

#[repr(C)]
pub struct VxRustRegression {
    pub feature_count: usize,
    pub gamma: f64,
    pub rho: f64,
    /// Each is its coefficient, then a value for every feature.
    pub vectors: *const f64,
    pub vector_count: usize,
    pub normalised: bool,
    /// The score's, then each feature's.
    pub slopes: *const f64,
    pub intercepts: *const f64,
    pub corrects_chroma: bool,
    pub correction_strength: f64,
    pub chroma_feature: usize,
    pub luma_feature: usize,
}

#[repr(C)]
pub struct VxRustScale {
    pub transformed: bool,
    pub has_term: [bool; 3],
    pub term: [f64; 3],
    /// The x and y of each.
    pub knots: *const f64,
    pub knot_count: usize,
    pub at_most_input: bool,
    pub at_least_input: bool,
    pub clipped: bool,
    pub clip: [f64; 2],
}
