//! The library's own exponential, which has the same bits on every platform.

const STEPS: i32 = 32;
const STEPS_PER_UNIT: f64 = 46.16624130844683;
/// ln(2) / STEPS. The first part is short, so that its multiples are exact.
const STEP: (f64, f64) = (0.021660849391992087, 5.062034433330175e-13);
/// Adding and subtracting this rounds to a whole number.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The bits of 2^(i / STEPS): the nearest double, and what that leaves over.
const POWERS: [(u64, u64); STEPS as usize] = [
    (0x3ff0000000000000, 0x0000000000000000),
    (0x3ff059b0d3158574, 0x3c8d73e2a475b465),
    (0x3ff0b5586cf9890f, 0x3c98a62e4adc610b),
    (0x3ff11301d0125b51, 0xbc96c51039449b3a),
    (0x3ff172b83c7d517b, 0xbc819041b9d78a76),
    (0x3ff1d4873168b9aa, 0x3c9e016e00a2643c),
    (0x3ff2387a6e756238, 0x3c99b07eb6c70573),
    (0x3ff29e9df51fdee1, 0x3c8612e8afad1255),
    (0x3ff306fe0a31b715, 0x3c86f46ad23182e4),
    (0x3ff371a7373aa9cb, 0xbc963aeabf42eae2),
    (0x3ff3dea64c123422, 0x3c8ada0911f09ebc),
    (0x3ff44e086061892d, 0x3c489b7a04ef80d0),
    (0x3ff4bfdad5362a27, 0x3c7d4397afec42e2),
    (0x3ff5342b569d4f82, 0xbc807abe1db13cad),
    (0x3ff5ab07dd485429, 0x3c96324c054647ad),
    (0x3ff6247eb03a5585, 0xbc9383c17e40b497),
    (0x3ff6a09e667f3bcd, 0xbc9bdd3413b26456),
    (0x3ff71f75e8ec5f74, 0xbc816e4786887a99),
    (0x3ff7a11473eb0187, 0xbc841577ee04992f),
    (0x3ff82589994cce13, 0xbc9d4c1dd41532d8),
    (0x3ff8ace5422aa0db, 0x3c96e9f156864b27),
    (0x3ff93737b0cdc5e5, 0xbc675fc781b57ebc),
    (0x3ff9c49182a3f090, 0x3c7c7c46b071f2be),
    (0x3ffa5503b23e255d, 0xbc9d2f6edb8d41e1),
    (0x3ffae89f995ad3ad, 0x3c97a1cd345dcc81),
    (0x3ffb7f76f2fb5e47, 0xbc75584f7e54ac3b),
    (0x3ffc199bdd85529c, 0x3c811065895048dd),
    (0x3ffcb720dcef9069, 0x3c7503cbd1e949db),
    (0x3ffd5818dcfba487, 0x3c82ed02d75b3707),
    (0x3ffdfc97337b9b5f, 0xbc91a5cd4f184b5c),
    (0x3ffea4afa2a490da, 0xbc9e9c23179c2893),
    (0x3fff50765b6e4540, 0x3c99d3e12dd8a18b),
];

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

pub fn exp(x: f64) -> f64 {
    if x.is_nan() || x.abs() >= 750.0 {
        return if x < 0.0 { 0.0 } else { x * f64::INFINITY };
    }
    let steps = (x * STEPS_PER_UNIT + ROUNDER) - ROUNDER;
    let r = (x - steps * STEP.0) - steps * STEP.1;
    let square = r * r;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let growth = r + square * ((0.5 + r * (1.0 / 6.0)) + square * tail);

    let exponent = (steps as i32).div_euclid(STEPS);
    let (high, low) = POWERS[(steps as i32).rem_euclid(STEPS) as usize];
    let (high, low) = (f64::from_bits(high), f64::from_bits(low));
    // In two halves, since the whole power may lie outside a double's range.
    (high + (low + high * growth))
        * power_of_two(exponent / 2)
        * power_of_two(exponent - exponent / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_within_one_ulp_of_the_platforms() {
        for x in (-7400..7000).map(|i| f64::from(i) * 0.1003) {
            assert!(exp(x).to_bits().abs_diff(x.exp().to_bits()) <= 1, "{x}");
        }
        assert_eq!([-800.0, 0.0, 800.0].map(exp), [0.0, 1.0, f64::INFINITY]);
        assert!(exp(f64::NAN).is_nan());
    }
}
