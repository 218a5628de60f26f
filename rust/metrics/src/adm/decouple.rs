//! Splits the distorted picture's detail into what restores the reference's and what is added.

use super::{round_shift, Bands};

const ONE: i64 = 1 << 15;
/// Below this, the finest level's quotient is so precise that it only clamps.
const SMALL: u32 = 1 << 14;

/// The middle one of 0, `a` and `b`.
fn towards_zero(a: i32, b: i32) -> i32 {
    a.min(b).max(a.max(b).min(0))
}

/// The reference's coefficient, times the share of it that the distorted one has.
fn restore(reference: i32, distorted: i32) -> i32 {
    let size = reference.unsigned_abs().max(1);
    let excess_bits = (u32::BITS - size.leading_zeros()).saturating_sub(15);
    let reciprocal = (1 << 30) / round_shift(size.into(), excess_bits) as u32;
    let quotient = i64::from(reference.signum()) * i64::from(reciprocal) * i64::from(distorted);
    let share = round_shift(quotient, 15 + excess_bits).clamp(0, ONE);
    round_shift(share * i64::from(reference), 15) as i32
}

/// Whether two gradients point within one degree of each other.
fn aligned(reference: [i32; 2], distorted: [i32; 2]) -> bool {
    const COSINE_SQUARED: f64 = 16772106.0 / 16777216.0;
    let dot = |a: [i32; 2], b: [i32; 2]| {
        let term = |i: usize| i64::from(a[i]) * i64::from(b[i]);
        f64::from(term(0).wrapping_add(term(1)) as f32)
    };
    let both = dot(reference, distorted);
    let least = COSINE_SQUARED * dot(reference, reference) * dot(distorted, distorted);
    (both >= 0.0) & (both * both >= least)
}

#[derive(Clone, Copy)]
pub struct Decoupling {
    pub finest: bool,
    pub gain_limit: f64,
}

impl Decoupling {
    pub fn split(self, reference: &Bands, distorted: &Bands, [restored, added]: [&mut Bands; 2]) {
        for ((from, to), out) in reference.iter().zip(distorted).zip(restored.iter_mut()) {
            let pairs = out.iter_mut().zip(from.iter().zip(to));
            if self.finest && from.iter().fold(0, |bits, o| bits | o.unsigned_abs()) < SMALL {
                pairs.for_each(|(out, (&o, &t))| *out = towards_zero(o, t));
            } else {
                pairs.for_each(|(out, (&o, &t))| *out = restore(o, t));
            }
        }
        // At the finest level nothing restored exceeds the distorted coefficient.
        if !self.finest || self.gain_limit != 1.0 {
            self.allow_gain(reference, distorted, restored);
        }
        for ((whole, part), rest) in distorted.iter().zip(restored.iter()).zip(added) {
            for ((whole, &part), rest) in whole.iter().zip(part).zip(rest) {
                *rest = whole.wrapping_sub(part);
            }
        }
    }

    /// Where the gradient keeps its direction, more contrast counts as restored, up to the limit.
    fn allow_gain(self, reference: &Bands, distorted: &Bands, restored: &mut Bands) {
        for x in 0..restored[0].len() {
            if aligned([reference[0][x], reference[1][x]], [distorted[0][x], distorted[1][x]]) {
                for (band, limit) in restored.iter_mut().zip(distorted) {
                    band[x] = towards_zero((f64::from(band[x]) * self.gain_limit) as i32, limit[x]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_coefficients_only_clamp() {
        let limit = SMALL as i32 - 1;
        for o in (-limit..=limit).step_by(127) {
            for t in (-22930..=22930).step_by(97).chain([0, o - 1, o, o + 1]) {
                assert_eq!(restore(o, t), towards_zero(o, t), "{o} and {t}");
            }
        }
    }
}
