//! Which steps between 10-bit codes the eye can see.

use vmafx_twin::{Result, Setup};

const BLACK: usize = 64;
const WHITE: usize = 940;
const LAST_CODE: usize = 1023;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transfer {
    Bt1886,
    Pq,
}

impl Transfer {
    /// In cd/m².
    fn luminance(self, code: usize) -> f64 {
        let signal = (code.clamp(BLACK, WHITE) - BLACK) as f64 / (WHITE - BLACK) as f64;
        match self {
            Self::Bt1886 => {
                let [white, black] = [300f64, 0.01].map(|light| light.powf(1.0 / 2.4));
                (white - black).powf(2.4) * (signal + black / (white - black)).powf(2.4)
            }
            Self::Pq => {
                let root = signal.powf(1.0 / 78.84375);
                let ratio = (root - 0.8359375).max(0.0) / (18.8515625 - 18.6875 * root);
                10000.0 * ratio.powf(1.0 / 0.1593017578125)
            }
        }
    }
}

/// A difference between codes, and the codes at which it counts as banding.
#[derive(Clone, Copy)]
pub struct Step {
    pub size: usize,
    pub weight: u32,
    pub lowest: usize,
    pub highest: usize,
}

/// From size 1 upwards.
pub struct Steps(pub Vec<Step>);

impl Steps {
    pub fn new(setup: &Setup) -> Result<Self> {
        let names = [("bt1886", Transfer::Bt1886), ("pq", Transfer::Pq)];
        let transfer = match setup.choice("cambi_eotf", &names)? {
            Transfer::Bt1886 => setup.choice("eotf", &names)?,
            other => other,
        };
        let count = 1 << setup.integer("max_log_contrast")?;
        let contrast = setup.number("tvi_threshold")?;
        Ok(Self::visible(transfer, count, contrast, setup.number("cambi_vis_lum_threshold")?))
    }

    fn visible(transfer: Transfer, count: usize, contrast: f64, darkest: f64) -> Self {
        let light: Vec<f64> =
            (0..=LAST_CODE + count).map(|code| transfer.luminance(code)).collect();
        let floor = match (BLACK..=LAST_CODE).find(|&code| light[code] >= darkest) {
            Some(BLACK) => 0,
            code => code.unwrap_or(LAST_CODE),
        };
        let step = |size: usize| {
            let visible = |code: usize| light[code + size] - light[code] > contrast * light[code];
            let highest = if !visible(BLACK) {
                0
            } else if visible(BLACK + 1) && visible(WHITE - size - 1) && visible(WHITE - size) {
                LAST_CODE
            } else {
                (BLACK..WHITE).find(|&code| !visible(code + 1)).unwrap_or(LAST_CODE)
            };
            let heavier_from = [1, 2, 3, 4, 6, 8, 12, 16, 23];
            let weight = heavier_from.iter().filter(|&&least| size >= least).count() as u32;
            Step { size, weight, lowest: (floor + 1).saturating_sub(size + count), highest }
        };
        Self((1..=count).map(step).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_are_libvmafs() {
        let Steps(steps) = Steps::visible(Transfer::Bt1886, 8, 0.019, 0.06);
        let highest: Vec<_> = steps.iter().map(|step| step.highest).collect();
        assert_eq!(highest, [178, 305, 432, 559, 686, 813, 1023, 1023]);
        assert_eq!(steps[0].lowest, 78 + 1 - 1 - 8);

        let Steps(steps) = Steps::visible(Transfer::Pq, 2, 0.019, 0.06);
        assert_eq!((steps[0].highest, steps[1].highest, steps[1].lowest), (233, 1023, 105));
    }
}
