//! The peak signal-to-noise ratio of each plane.

use vmafx_twin::{Format, Needs, Outputs, Pair, Planes, Result, Setup, Twin, WORDS};

const PLANE_NAMES: [&str; 3] = ["y", "cb", "cr"];

pub struct Psnr {
    format: Format,
    planes: Planes,
    peak_squared: u64,
    min_sse: f64,
    whole_video: bool,
}

impl Psnr {
    fn planes(&self) -> impl Iterator<Item = usize> + '_ {
        (0..3).filter(|&plane| self.planes.contains(plane))
    }

    fn decibels(&self, mean_squared_error: f64) -> f64 {
        10.0 * (self.peak_squared as f64 / mean_squared_error).log10()
    }

    fn cap(&self, area: f64) -> f64 {
        if self.min_sse == 0.0 {
            f64::from(6 * self.format.depth + 12)
        } else {
            self.decibels(self.min_sse / area).ceil()
        }
    }
}

impl Twin for Psnr {
    /// The squared error of each plane.
    type Sums = [u64; 3];
    type Scratch = ();

    fn new(setup: &Setup) -> Result<Self> {
        let format = setup.format;
        let chroma = setup.flag("enable_chroma")? && format.chroma.area() > 0;
        let peak: u64 = if setup.flag("reduced_hbd_peak")? {
            255 << (format.depth - 8)
        } else {
            (1 << format.depth) - 1
        };
        Ok(Self {
            format,
            planes: if chroma { Planes::All } else { Planes::Luma },
            peak_squared: peak * peak,
            min_sse: setup.number("min_sse")?,
            whole_video: setup.flag("enable_apsnr")?,
        })
    }

    fn needs(&self) -> Needs {
        Needs { every_frame: self.whole_video, ..Needs::both(self.planes) }
    }

    fn measure(&self, pair: &Pair, _: &mut ()) -> Result<[u64; 3]> {
        let mut errors = [0; 3];
        for plane in self.planes() {
            errors[plane] = pair.sum_differences(plane, |step| u32::from(step).pow(2).into())?;
        }
        Ok(errors)
    }

    fn score(&self, errors: [u64; 3], _age: u32, outputs: &mut Outputs) {
        for plane in self.planes() {
            let area = self.format.size(plane).area() as f64;
            let mean = errors[plane] as f64 / area;
            let psnr = self.decibels(mean.max(1e-16)).min(self.cap(area));
            outputs.set(&format!("psnr_{}", PLANE_NAMES[plane]), psnr);
            outputs.set(&format!("mse_{}", PLANE_NAMES[plane]), mean);
        }
    }

    fn aggregate(&self, errors: &[u128; WORDS], frames: u64, outputs: &mut Outputs) {
        let log = |number: u128| (number as f64).log10();
        let peak_squared = u128::from(self.peak_squared);
        for plane in self.planes() {
            let samples = self.format.size(plane).area() as u128 * u128::from(frames);
            let cap = (10.0 * log(2 * peak_squared * samples)).ceil();
            let psnr = 10.0 * (log(peak_squared) + log(samples) - log(errors[plane]));
            outputs.set(&format!("apsnr_{}", PLANE_NAMES[plane]), psnr.min(cap));
        }
    }
}
