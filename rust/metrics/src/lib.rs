//! The metrics, in safe Rust. Each gives the same doubles as the C metric of its name.
#![forbid(unsafe_code)]

mod adm;
mod cambi;
mod motion;
mod psnr;
mod speed;
mod tad;

use vmafx_twin::{start, Start};

/// The twin of the C descriptor with this name.
pub fn find(name: &str) -> Option<Start> {
    Some(match name {
        "adm" => start::<adm::Adm>,
        "cambi" => start::<cambi::Cambi>,
        "motion" => start::<motion::Motion>,
        "psnr" => start::<psnr::Psnr>,
        "speed_chroma" => start::<speed::SpeedChroma>,
        "tad" => start::<tad::Tad>,
        _ => return None,
    })
}

/// The binary logarithm, rounded up; 0 for 0.
fn ceil_log2(number: usize) -> u32 {
    number.next_power_of_two().trailing_zeros()
}
