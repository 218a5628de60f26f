//! ADM: the detail that is lost and the impairment that is added, in four wavelet levels.

mod decouple;
mod level;
mod masking;
mod sensitivity;
mod wavelet;

use vmafx_twin::{zeroed, Image, Needs, Outputs, Pair, Planes, Result, Setup, Twin};

use level::{Level, LEVELS};
use masking::{Energies, Masking};
use wavelet::{Coarse, Finest, Transform};

/// The horizontal, vertical and diagonal detail of one row.
type Bands = [Vec<i32>; 3];

fn new_bands(width: usize) -> Result<Bands> {
    Ok([zeroed(width)?, zeroed(width)?, zeroed(width)?])
}

/// A right shift that rounds halves up.
fn round_shift(value: i64, shift: u32) -> i64 {
    value.wrapping_add((1 << shift) >> 1) >> shift
}

pub struct Adm {
    levels: Vec<Level>,
    gain_limit: f64,
    noise_weight: f64,
    detail_weight: f64,
    least_adm3: f64,
    /// Totals below this count as 0.
    negligible: f64,
    skip_aim: bool,
}

/// The approximation bands of the reference and the distorted picture, at two levels.
#[derive(Default)]
pub struct Pyramid {
    finer: [Image<i32>; 2],
    coarser: [Image<i32>; 2],
}

impl Adm {
    /// Streams one level, and returns its numerator, denominator and impairment.
    fn measure_level(
        &self,
        level: &Level,
        mut sources: [impl Transform; 2],
        approximations: &mut [Image<i32>; 2],
    ) -> Result<[f32; 3]> {
        let width = level.columns.ring.len();
        let mut details = [new_bands(width)?, new_bands(width)?];
        let mut masking = Masking::new(level, self.gain_limit, !self.skip_aim)?;
        for image in approximations.iter_mut() {
            image.resize(level.size)?;
        }
        for y in level.rows.needed.clone() {
            let wanted = !level.skipped && level.rows.ring.contains(&y);
            for ((source, image), bands) in
                sources.iter_mut().zip(approximations.iter_mut()).zip(&mut details)
            {
                source.row(y, image.row_mut(y), wanted.then_some(bands));
            }
            if wanted {
                masking.push(y, &details[0], &details[1]);
            }
        }
        Ok(if level.skipped { [0.0, 1e-10, 0.0] } else { self.pool(level, masking.energies()) })
    }

    fn pool(&self, level: &Level, energies: Energies) -> [f32; 3] {
        let root = |energy: f32| energy.powf(1.0 / 3.0);
        let noise = root((level.pooled().area() as f64 * self.noise_weight) as f32);
        let pool = |bands: [f32; 3], noise: f32| {
            let [h, v, d] = bands.map(|energy| root(energy) + noise);
            h + v + d
        };
        [pool(energies.restored, noise), pool(energies.reference, noise), pool(energies.added, 0.0)]
    }
}

impl Twin for Adm {
    /// Each level's numerator, denominator and impairment.
    type Sums = [f64; 3 * LEVELS];
    type Scratch = Pyramid;

    fn new(setup: &Setup) -> Result<Self> {
        setup.require_size(17, 17)?;
        let size = setup.format.luma;
        let sensitivities = sensitivity::of_levels(setup)?;
        let levels = Level::all(size, sensitivities, setup.flag("adm_skip_scale0")?);
        if levels.iter().any(|level| !level.skipped && level.sensitivity.overflows) {
            setup.log.warn(
                "adm_weight_overflow",
                "adm: the sensitivities of adm_csf_mode 1 overflow at these scale factors, so the \
                 scores mean nothing; try adm_csf_scale=0.002893 and adm_csf_diag_scale=0.001586",
            );
        }
        Ok(Self {
            levels,
            gain_limit: setup.number("adm_enhn_gain_limit")?,
            noise_weight: setup.number("adm_noise_weight")?,
            detail_weight: setup.number("adm_dlm_weight")?,
            least_adm3: setup.number("adm_min_val")?,
            negligible: 1e-10 * size.area() as f64 / (1920.0 * 1080.0),
            skip_aim: setup.flag("adm_skip_aim")?,
        })
    }

    fn needs(&self) -> Needs {
        Needs::both(Planes::Luma)
    }

    fn measure(&self, pair: &Pair, Pyramid { finer, coarser }: &mut Pyramid) -> Result<Self::Sums> {
        let mut sums = [0.0; 3 * LEVELS];
        for (level, own) in self.levels.iter().zip(sums.chunks_exact_mut(3)) {
            let pooled = if level.index == 0 {
                let (reference, distorted) = (pair.reference(0), pair.distorted(0));
                let sources = [Finest::new(level, reference)?, Finest::new(level, distorted)?];
                self.measure_level(level, sources, coarser)?
            } else {
                let sources = [Coarse::new(level, &finer[0])?, Coarse::new(level, &finer[1])?];
                self.measure_level(level, sources, coarser)?
            };
            own.copy_from_slice(&pooled.map(f64::from));
            std::mem::swap(finer, coarser);
        }
        Ok(sums)
    }

    fn score(&self, sums: Self::Sums, _age: u32, outputs: &mut Outputs) {
        let ratio =
            |above: f64, below: f64, empty| if below == 0.0 { empty } else { above / below };
        let total = |first| sums.iter().skip(first).step_by(3).sum::<f64>();
        let [numerator, denominator] =
            [total(0), total(1)].map(|sum| if sum < self.negligible { 0.0 } else { sum });
        let adm2 = ratio(numerator, denominator, 1.0);
        let aim = ratio(total(2), denominator, 0.0);
        let adm3 = adm2 * self.detail_weight + (1.0 - aim) * (1.0 - self.detail_weight);

        outputs.set("integer_adm2", adm2);
        outputs.set("integer_aim", aim);
        outputs.set("integer_adm3", adm3.max(self.least_adm3));
        outputs.set("integer_adm", adm2);
        outputs.set("integer_adm_num", numerator);
        outputs.set("integer_adm_den", denominator);
        for (index, level) in sums.chunks_exact(3).enumerate() {
            outputs.set(&format!("integer_adm_scale{index}"), ratio(level[0], level[1], 1.0));
            outputs.set(&format!("integer_adm_num_scale{index}"), level[0]);
            outputs.set(&format!("integer_adm_den_scale{index}"), level[1]);
        }
    }
}
