//! The banding map: how many flat samples nearby have a sample's code, and one a step away.

use std::ops::Range;

use vmafx_twin::{zeroed, Image, Result, Size};

use super::visibility::{Step, Steps};

/// Stands for a sample that is not flat, or whose code cannot matter.
const IGNORED: u16 = u16::MAX;
/// Longer runs of one code are taken in pieces.
const LONGEST_RUN: usize = 64;
/// Counts change in whole groups of this many, which suits vector instructions.
const GROUP: usize = 8;

/// Row `code + largest step` says, for each column, how often the window has that code.
pub type Counts = Image<u16>;

pub struct Banding {
    steps: Vec<Step>,
    window: usize,
    /// The codes that are scored, or are a step away from one that is.
    counted: Range<usize>,
    /// For each length of a run: how much of it each window that touches it contains.
    overlaps: Vec<Vec<u16>>,
    reciprocals: Vec<f32>,
}

/// libvmaf's table has nine decimal digits, so it is not always the nearest `f32`.
fn reciprocal(count: usize) -> f32 {
    format!("{:.8e}", 1.0 / count as f64).parse().expect("a number's own text parses")
}

/// The columns of each run of one code.
fn runs(codes: &[u16]) -> impl Iterator<Item = (usize, Range<usize>)> + '_ {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + codes[end..].iter().position(|&code| code != IGNORED)?;
        let code = codes[start];
        end = start + codes[start..].iter().take(LONGEST_RUN).take_while(|&&c| c == code).count();
        Some((code.into(), start..end))
    })
}

impl Banding {
    pub fn new(Steps(steps): Steps, window: usize) -> Self {
        let lowest = steps.iter().map(|step| step.lowest.saturating_sub(step.size)).min();
        let highest = steps.iter().map(|step| step.highest + step.size).max();
        let overlaps = |run: usize| {
            let touching = run + window - 1;
            let padded = touching + touching.wrapping_neg() % GROUP;
            let overlap = |i: usize| (i + 1).min(touching.saturating_sub(i)).min(run).min(window);
            (0..padded).map(|i| overlap(i) as u16).collect()
        };
        Self {
            counted: lowest.unwrap_or(0)..highest.unwrap_or(0) + 1,
            overlaps: (0..=LONGEST_RUN).map(overlaps).collect(),
            reciprocals: (0..=window * window).map(reciprocal).collect(),
            steps,
            window,
        }
    }

    pub fn window_area(&self) -> usize {
        self.window * self.window
    }

    /// About the largest value in a map.
    pub fn brightest(&self) -> usize {
        self.steps.last().map_or(0, |step| step.weight as usize) * self.window_area() / 4
    }

    /// Gives the map's rows to `take`, in order. `codes` and `counts` are buffers.
    pub fn map(
        &self,
        picture: &Image<u16>,
        mask: &Image<u8>,
        codes: &mut Image<u16>,
        counts: &mut Counts,
        mut take: impl FnMut(usize, &[f32]) -> Result<()>,
    ) -> Result<()> {
        let Size { width, height } = picture.size();
        let (first, end) = (self.counted.start as u16, self.counted.end as u16);
        codes.resize(picture.size())?;
        for ((out, row), flat) in codes.rows_mut().zip(picture.rows()).zip(mask.rows()) {
            for ((out, &code), &flat) in out.iter_mut().zip(row).zip(flat) {
                *out = if (flat != 0) & (first..end).contains(&code) { code } else { IGNORED };
            }
        }
        let rows = self.counted.end + 2 * self.steps.len();
        counts.resize(Size::new(width + self.window + GROUP, rows))?;
        counts.rows_mut().for_each(|row| row.fill(0));

        let mut values = zeroed(width)?;
        for entering in 0..height + self.window / 2 {
            if let Some(leaving) = entering.checked_sub(self.window) {
                self.count(codes.row(leaving), counts, u16::wrapping_sub);
            }
            if entering < height {
                self.count(codes.row(entering), counts, u16::wrapping_add);
            }
            if let Some(y) = entering.checked_sub(self.window / 2) {
                self.score(codes.row(y), counts, &mut values);
                take(y, &values)?;
            }
        }
        Ok(())
    }

    fn count(&self, codes: &[u16], counts: &mut Counts, change: impl Fn(u16, u16) -> u16) {
        for (code, run) in runs(codes) {
            let groups =
                counts.row_mut(code + self.steps.len())[run.start..].chunks_exact_mut(GROUP);
            for (group, overlaps) in groups.zip(self.overlaps[run.len()].chunks_exact(GROUP)) {
                let changed: [u16; GROUP] = std::array::from_fn(|i| change(group[i], overlaps[i]));
                group.copy_from_slice(&changed);
            }
        }
    }

    fn score(&self, codes: &[u16], counts: &Counts, values: &mut [f32]) {
        values.fill(0.0);
        for (code, run) in runs(codes) {
            let row = code + self.steps.len();
            let near = |row: usize| &counts.row(row)[run.start + self.window / 2..][..run.len()];
            let (own, values) = (near(row), &mut values[run.clone()]);
            for step in
                self.steps.iter().filter(|step| (step.lowest..=step.highest).contains(&code))
            {
                let others = near(row - step.size).iter().zip(near(row + step.size));
                for ((value, &own), (&darker, &lighter)) in values.iter_mut().zip(own).zip(others) {
                    let (own, other) = (u32::from(own), u32::from(darker.max(lighter)));
                    let contrast = (step.weight * own * other) as f32;
                    let banding = contrast * self.reciprocals[(own + other) as usize];
                    *value = if banding > *value { banding } else { *value };
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reciprocals_are_off_where_libvmafs_are() {
        let off: Vec<_> = (1..=4225).filter(|&m| reciprocal(m) != 1.0 / m as f32).collect();
        assert_eq!((off.len(), &off[..5]), (42, &[82, 83, 244, 488, 504][..]));
    }
}
