//! SpEED on the chroma planes: the change in the entropy of coarse detail.
//!
//! The model's score jumps where this one is exactly 0, so every `f32` operation keeps its order.

mod eigenvalues;
mod gaussian_model;
mod resize;
mod shrink;

use std::f64::consts::{E, PI};

use vmafx_twin::{Error, Image, Needs, Outputs, Pair, Plane, Planes, Result, Setup, Twin};

use gaussian_model::GaussianModel;
use shrink::Shrinker;

/// The side of a block of the shrunken plane.
const BLOCK: usize = 5;
const ORDER: usize = BLOCK * BLOCK;
const EPSILON: f64 = 1e-6;

type Vector = [f32; ORDER];
type Matrix = [Vector; ORDER];

/// From 0, in rising order.
fn sum(terms: impl Iterator<Item = f32>) -> f32 {
    terms.fold(0.0, |sum, term| sum + term)
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum(a.iter().zip(b).map(|(a, b)| a * b))
}

/// Twice the entropy of a Gaussian, in bits.
fn bits(variance: f32) -> f64 {
    f64::from(variance).log2() + (2.0 * PI * E).log2()
}

#[derive(Clone, Copy)]
struct Block {
    variance: f32,
    entropy: f32,
}

pub struct SpeedChroma {
    shrinker: Shrinker,
    neural_noise: f32,
    /// Blocks below this on both sides do not count.
    least_entropy: f32,
    weight_mode: usize,
    cap: f64,
}

impl SpeedChroma {
    /// `None` if the plane is too flat or too small to model.
    fn blocks(&self, plane: Plane, scratch: &mut [Image<f32>; 2]) -> Result<Option<Vec<Block>>> {
        let detail = self.shrinker.shrink(plane, scratch)?;
        Ok(GaussianModel::fit(detail).map(|model| {
            let block = |samples| {
                let variance = model.variance(&samples);
                let entropy = model.eigenvalues.iter().fold(0f32, |entropy, eigenvalue| {
                    (f64::from(entropy) + bits(eigenvalue * variance + self.neural_noise)) as f32
                });
                Block { variance, entropy }
            };
            gaussian_model::patches(detail, BLOCK).map(block).collect()
        }))
    }

    fn difference(&self, reference: Block, distorted: Block) -> f32 {
        if reference.entropy < self.least_entropy && distorted.entropy < self.least_entropy {
            return 0.0;
        }
        let (r, d) = (reference.variance, distorted.variance);
        let (own, other) = (f64::from(1.0 + r), f64::from(1.0 + d));
        let mean = 1.0 + f64::from(r + d) / 2.0;
        let mix = |share: f64| 1.0 + (share * f64::from(r) + (1.0 - share) * f64::from(d));
        let weights = match self.weight_mode {
            0 => (own, other),
            1 => (own, own),
            2 => (other, other),
            3 => (mean, mean),
            4 => (own, mean),
            5 => (own, mix(0.75)),
            _ => (own, mix(0.25)),
        };
        let weighted =
            |block: Block, weight: f64| (f64::from(block.entropy) * weight.log2()) as f32;
        (weighted(reference, weights.0) - weighted(distorted, weights.1)).abs()
    }

    fn compare(
        &self,
        pair: &Pair,
        plane: usize,
        scratch: &mut [Image<f32>; 2],
    ) -> Result<Option<f32>> {
        let reference = self.blocks(pair.reference(plane), scratch)?;
        let distorted = self.blocks(pair.distorted(plane), scratch)?;
        Ok(reference.zip(distorted).map(|(reference, distorted)| {
            let differences = reference.iter().zip(distorted).map(|(&r, d)| self.difference(r, d));
            sum(differences) / reference.len() as f32
        }))
    }
}

/// No score is negative, so this can stand for a singular plane's.
const SINGULAR: f64 = -1.0;

impl Twin for SpeedChroma {
    /// The scores of Cb and Cr.
    type Sums = [f64; 2];
    type Scratch = [Image<f32>; 2];

    fn new(setup: &Setup) -> Result<Self> {
        let (across, down) = setup.format.subsampling.ok_or_else(|| {
            Error::Frame(
                "speed_chroma needs chroma, which 4:0:0 video lacks; convert the videos to 4:2:0 \
                 or choose another model or metric"
                    .into(),
            )
        })?;
        let least = shrink::least_side(setup.number("speed_prescale")?);
        setup.require_size(least << across, least << down)?;
        let neural_noise = setup.number("speed_sigma_nn")? as f32;
        let floor = (1.0 + setup.number("speed_nn_floor")? as f32) * neural_noise;
        Ok(Self {
            shrinker: Shrinker::new(setup, setup.format.chroma)?,
            neural_noise,
            least_entropy: (ORDER as f64 * bits(floor)) as f32,
            weight_mode: setup.integer("speed_weight_var_mode")?,
            cap: setup.number("speed_max_val")?,
        })
    }

    fn needs(&self) -> Needs {
        Needs::both(Planes::Chroma)
    }

    fn measure(&self, pair: &Pair, scratch: &mut Self::Scratch) -> Result<[f64; 2]> {
        let scores = [self.compare(pair, 1, scratch)?, self.compare(pair, 2, scratch)?];
        Ok(scores.map(|score| score.map_or(SINGULAR, f64::from)))
    }

    fn score(&self, sums: [f64; 2], _age: u32, outputs: &mut Outputs) {
        if sums.contains(&SINGULAR) {
            let message =
                "speed_chroma: some planes are too flat or too small to model, and score 0";
            outputs.log.warn("singular", message);
        }
        if sums.iter().any(|score| score.is_nan()) {
            let message =
                "speed_chroma: some planes are too regular to model, and their scores mean nothing";
            outputs.log.warn("ill_conditioned", message);
        }
        let [u, v] = sums.map(|score| (score != SINGULAR).then_some(score as f32));
        let both = u.zip(v).map(|(u, v)| (u + v) / 2.0).or(u).or(v);
        for (name, score) in
            [("speed_chroma_u", u), ("speed_chroma_v", v), ("speed_chroma_uv", both)]
        {
            outputs.set(name, f64::from(score.unwrap_or(0.0)).min(self.cap));
        }
    }
}
