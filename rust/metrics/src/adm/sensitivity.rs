//! The eye's contrast sensitivity at each level. Every rounding to `f32` is part of the result.

use std::array;
use std::f64::consts::PI;

use vmafx_twin::{Error, Result, Setup};

use super::level::LEVELS;

/// For the horizontal, vertical and diagonal band.
pub struct Sensitivity {
    pub factors: [f32; 3],
    /// The factors in fixed point.
    pub weights: [u32; 3],
    /// A weight has wrapped around.
    pub overflows: bool,
}

impl Sensitivity {
    fn new(level: usize, straight: f32, diagonal: f32) -> Self {
        let factors = [straight, straight, diagonal];
        let (fraction_bits, limit) =
            if level == 0 { ([21, 21, 23], 1 << 16) } else { ([32; 3], 1 << 32) };
        let whole: [u64; 3] = array::from_fn(|band| {
            (f64::from(factors[band]) * 2f64.powi(fraction_bits[band])) as u64
        });
        Self {
            factors,
            weights: whole.map(|weight| (weight % limit) as u32),
            overflows: whole.iter().any(|&weight| weight >= limit),
        }
    }
}

/// Straight bands, then diagonal ones.
type Table = [[f32; LEVELS]; 2];

fn watson(resolution: f32) -> Table {
    const AMPLITUDES: Table =
        [[0.67234, 0.41317, 0.22727, 0.11792], [0.72709, 0.49428, 0.28688, 0.15214]];
    let factor = |level: usize, orientation: f32, amplitude: f32| {
        let peak = f64::from(2 << level) * f64::from(0.401f32) * f64::from(orientation);
        let distance = (peak / f64::from(resolution)).log10() as f32;
        let threshold = 10f64.powf((0.466 * distance * distance).into());
        1.0 / (2.0 * f64::from(0.495f32) * threshold / f64::from(amplitude)) as f32
    };
    [(1.0, AMPLITUDES[0]), (0.534, AMPLITUDES[1])].map(|(orientation, amplitudes)| {
        array::from_fn(|level| factor(level, orientation, amplitudes[level]))
    })
}

/// Barten's model as in HDR-VDP-2, at 100 cd/m².
#[allow(clippy::excessive_precision)] // the constants as published
fn barten(frequency: f32) -> f32 {
    const P: [f32; 5] = [0.382407725, 2.9807415, 1.147156, 7.25679541, 30.1219521];
    const OPTICS: [(f32, f32); 4] = [
        (0.424838596301290, 0.028),
        (0.572435103936480, 0.37),
        (0.000167576239164937, 37.0),
        (0.00255872352306433, 360.0),
    ];
    let high = (1.0 + f64::from(P[0] * frequency).powf(P[1].into())) as f32;
    let low = (1.0 / (1.0 - (-f64::from(frequency / 7.0).powi(2)).exp()).powf(P[2].into())) as f32;
    let neural = (f64::from(P[3]) / f64::from(high * low).sqrt()) as f32;
    let optical = OPTICS.iter().fold(0f32, |sum, &(share, decay)| {
        (f64::from(sum) + f64::from(share) * f64::from(-decay * frequency).exp()) as f32
    });
    neural * optical * P[4]
}

/// Display height times viewing distance, and the tables of modes 2 and 3.
#[rustfmt::skip]
const BLENDS: [(f64, [Table; 2]); 5] = [
    (3240.0, [[[0.01183, 0.025026, 0.04295, 0.058621], [0.004302, 0.011778, 0.023918, 0.035901]],
              [[0.011249, 0.022606, 0.03593, 0.045673], [0.004097, 0.010921, 0.02143, 0.031313]]]),
    (3600.0, [[[0.010144, 0.022561, 0.040309, 0.05672], [0.003463, 0.010282, 0.021839, 0.034641]],
              [[0.009689, 0.020577, 0.034162, 0.044523], [0.003302, 0.009579, 0.019661, 0.030318]]]),
    (5400.0, [[[0.004212, 0.014809, 0.029642, 0.047464], [0.000984, 0.005852, 0.0146, 0.027574]],
              [[0.004052, 0.013939, 0.026298, 0.038833], [0.000927, 0.005544, 0.013415, 0.024515]]]),
    (6480.0, [[[0.00226, 0.01183, 0.025026, 0.04295], [0.000479, 0.004302, 0.011778, 0.023918]],
              [[0.002166, 0.011249, 0.022606, 0.03593], [0.000447, 0.004097, 0.010921, 0.02143]]]),
    (10800.0, [[[0.000092, 0.004212, 0.014809, 0.029642], [0.00005, 0.000984, 0.005852, 0.0146]],
               [[0.000077, 0.004052, 0.013939, 0.026298], [0.000045, 0.000927, 0.005544, 0.013415]]]),
];

pub fn of_levels(setup: &Setup) -> Result<[Sensitivity; LEVELS]> {
    let distance = setup.number("adm_norm_view_dist")? * setup.number("adm_ref_display_height")?;
    let scales = [setup.number("adm_csf_scale")?, setup.number("adm_csf_diag_scale")?];
    compute(setup.integer("adm_csf_mode")?, distance, scales)
        .ok_or_else(|| Error::Option("adm_csf_mode has no table for this display".into()))
}

/// `distance` is in pixels.
fn compute(mode: usize, distance: f64, scales: [f64; 2]) -> Option<[Sensitivity; LEVELS]> {
    let resolution = (distance * PI / 180.0) as f32;
    let [straight, diagonal] = match mode {
        0 => watson(resolution),
        1 => scales.map(|scale| {
            array::from_fn(|level| {
                (f64::from(barten(resolution / (2 << level) as f32)) * scale) as f32
            })
        }),
        _ => *BLENDS.iter().find(|(own, _)| *own == distance)?.1.get(mode - 2)?,
    };
    let mut levels = array::from_fn(|i| Sensitivity::new(i, straight[i], diagonal[i]));
    if mode == 0 && (distance - 3240.0).abs() < 1e-8 {
        levels[0].weights = [36453, 36453, 49417]; // libvmaf's own, a little off the formula
    }
    Some(levels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_libvmafs() {
        let weights = |mode, distance, band: usize| {
            compute(mode, distance, [1.0; 2]).unwrap().map(|level| level.weights[band])
        };
        assert_eq!(weights(0, 3240.0, 0), [36453, 137373792, 186284160, 196165808]);
        assert_eq!(weights(0, 3240.0, 2), [49417, 61414028, 104783920, 134487184]);
        assert_eq!(weights(2, 5400.0, 1), [8833, 63604172, 127311424, 203856320]);
        assert_eq!(weights(2, 6480.0, 2), [4018, 18476950, 50586124, 102727024]);
    }
}
