//! The boundary, driven as C drives it.

use std::os::raw::{c_char, c_void};
use std::ptr;

use vmafx_twin::{start, Needs, Outputs, Pair, Planes, Result, Setup, Twin};

use crate::*;

unsafe extern "C" fn keep(user: *mut c_void, _input: i32, code: *const c_char, _: *const c_char) {
    // SAFETY: `setup` passes a list, and the boundary a string.
    unsafe { (*user.cast::<Vec<String>>()).push(views::name(code).into()) }
}

fn c(text: &'static str) -> *const c_char {
    text.as_ptr().cast()
}

/// 2x2 grey samples of 10 bits.
fn setup(
    metric: &'static str,
    outputs: &[*const c_char],
    warnings: *mut Vec<String>,
) -> VxRustSetup {
    VxRustSetup {
        metric: c(metric),
        format: VxRustFormat {
            width: [2, 0],
            height: [2, 0],
            depth: 10,
            has_chroma: false,
            half_width_chroma: false,
            half_height_chroma: false,
        },
        inputs: 1,
        input_numbers: std::ptr::null(),
        options: ptr::null(),
        option_count: 0,
        outputs: outputs.as_ptr(),
        output_count: outputs.len(),
        log: VxRustLog { user: warnings.cast(), warn: keep },
    }
}

fn no_error() -> VxRustError {
    VxRustError { status: VxRustStatus::Ok, message: [0; VX_RUST_MESSAGE_SIZE] }
}

fn message(error: &VxRustError) -> &str {
    // SAFETY: the boundary ends its messages with a zero.
    unsafe { views::name(error.message.as_ptr()) }
}

fn pair(reference: *const u8, distorted: *const u8, stride: isize) -> VxRustPair {
    let picture =
        |luma| VxRustPicture { data: [luma, ptr::null(), ptr::null()], stride: [stride, 0, 0] };
    VxRustPair {
        frame: 0,
        input: 0,
        references: [reference; 3].map(picture),
        distorted: picture(distorted),
    }
}

#[test]
fn reads_deep_samples_at_odd_addresses_and_upside_down() {
    #[repr(align(2))]
    struct Even([u8; 9]);
    let odd = |samples: [u16; 4]| {
        let mut bytes = Even([0; 9]);
        bytes.0[1..].copy_from_slice(&samples.map(u16::to_ne_bytes).concat());
        bytes
    };
    let (reference, distorted) = (odd([0, 1023, 300, 7]), odd([1023, 0, 300, 7]));
    let last_row = |bytes: &Even| bytes.0.as_ptr().wrapping_add(5);
    let outputs = [c("tad\0"), c("tad_sad\0")];
    let setup = setup("tad\0", &outputs, ptr::null_mut());
    let (mut sums, mut values) = (VxRustSums::default(), [0.0; 2]);
    // SAFETY: everything above lives to the end.
    unsafe {
        let twin = vx_rust_open(&setup, &mut VxRustNeeds::default(), &mut no_error()).unwrap();
        let pair = pair(last_row(&reference), last_row(&distorted), -4);
        assert!(vx_rust_measure(&twin, &pair, &mut sums, &mut no_error()));
        vx_rust_score(&twin, &sums, 0, 0, values.as_mut_ptr());
        vx_rust_close(Some(twin));
    }
    assert_eq!(values, [0.5, 2046.0]);
}

#[test]
fn a_refusal_has_a_status_and_a_message() {
    let mut error = no_error();
    let setup = setup("adm\0", &[], ptr::null_mut());
    // SAFETY: the set-up lives to the end.
    assert!(unsafe { vx_rust_open(&setup, &mut VxRustNeeds::default(), &mut error) }.is_none());
    assert_eq!(error.status, VxRustStatus::Frame);
    assert!(message(&error).starts_with("2x2 is too small for adm, which needs at least 17x17"));
}

/// Reads a row that does not exist, and sets an output that does not exist.
struct Faulty;

impl Twin for Faulty {
    type Sums = [u64; 0];
    type Scratch = ();

    fn new(_: &Setup) -> Result<Self> {
        Ok(Self)
    }

    fn needs(&self) -> Needs {
        Needs::both(Planes::Luma)
    }

    fn measure(&self, pair: &Pair, _: &mut ()) -> Result<[u64; 0]> {
        pair.reference(0).read(2, &mut [0; 2]);
        Ok([])
    }

    fn score(&self, _: [u64; 0], _age: u32, outputs: &mut Outputs) {
        outputs.set("missing", 1.0);
    }
}

#[test]
fn panics_stop_at_the_boundary() {
    let (samples, outputs) = ([0u8; 8], [c("present\0")]);
    let (mut warnings, mut error) = (Vec::new(), no_error());
    let (mut sums, mut values) = (VxRustSums::default(), [0.0]);
    // SAFETY: everything above lives to the end.
    unsafe {
        let twin =
            VxRustTwin::new(start::<Faulty>, &setup("faulty\0", &outputs, &mut warnings)).unwrap();
        let pair = pair(samples.as_ptr(), samples.as_ptr(), 4);
        assert!(!vx_rust_measure(&twin, &pair, &mut sums, &mut error));
        vx_rust_score(&twin, &sums, 0, 0, values.as_mut_ptr());
    }
    assert_eq!(error.status, VxRustStatus::Panic);
    assert!(message(&error).ends_with("row 2 is outside the picture"));
    assert!(values[0].is_nan());
    assert_eq!(warnings, ["rust_panic"]);
}
