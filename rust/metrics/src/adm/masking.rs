//! Lets each kind of detail mask the other, and adds up the cubes of what stays visible.
//!
//! The narrowing casts and wrapping operations are libvmaf's, and real pictures reach some.

use std::array;
use std::ops::Range;

use vmafx_twin::{zeroed, Result};

use super::decouple::Decoupling;
use super::level::{reflect, Level};
use super::{new_bands, round_shift, Bands};
use crate::ceil_log2;

const DIAGONAL: usize = 2;

/// The sums of cubes of each band, in real units.
pub struct Energies {
    pub restored: [f32; 3],
    pub added: [f32; 3],
    pub reference: [f32; 3],
}

/// The fixed-point arithmetic of one band.
#[derive(Clone, Copy)]
struct Band {
    finest: bool,
    diagonal: bool,
    weight: u32,
    term_shift: u32,
}

impl Band {
    fn coarse_weighted(self, coefficient: i32) -> i32 {
        (round_shift(i64::from(self.weight) * i64::from(coefficient), 28) as i32).wrapping_abs()
    }

    /// What a coefficient adds to each neighbour's threshold, and to its own.
    fn shares(self, coefficient: i32) -> (i32, i32) {
        if self.finest {
            let (bias, shift) = if self.diagonal { (65535, 17) } else { (1 << 14, 15) };
            let product = coefficient.wrapping_mul(self.weight as i32);
            let size = i32::from((product.wrapping_add(bias) >> shift) as i16).abs();
            let share = |factor: i32| i32::from(((factor * size + 2048) >> 12) as i16);
            (share(4369), share(8738))
        } else {
            let size = i64::from(self.coarse_weighted(coefficient));
            let share = |factor: i64| ((factor * size - (1 << 31)) >> 32) as i32;
            (share(143165577), share(286331153))
        }
    }

    /// The cube of the part of a coefficient that exceeds the threshold.
    fn visible_cube(self, coefficient: i32, threshold: i32) -> i64 {
        let excess = if self.finest {
            let size = coefficient.wrapping_mul(self.weight as i32).wrapping_abs();
            size.wrapping_sub(threshold << if self.diagonal { 12 } else { 10 })
        } else {
            self.coarse_weighted(coefficient).wrapping_sub(threshold)
        };
        let excess = i64::from(excess.max(0));
        let square_shift = if self.finest && !self.diagonal { 29 } else { 30 };
        let square = round_shift(excess * excess, square_shift) as i32;
        round_shift(i64::from(square) * excess, self.term_shift)
    }
}

/// One row of restored or added detail, and the masking that it causes.
struct Row {
    bands: Bands,
    /// In the pooled columns: the neighbours' shares of three coefficients side by side.
    spread: Vec<i32>,
    /// How much more each position keeps for itself than it gives to a neighbour.
    kept: Vec<i32>,
}

impl Row {
    fn new(level: &Level) -> Result<Self> {
        let width = level.columns.ring.len();
        let spread = zeroed(level.columns.pooled.len())?;
        Ok(Self { bands: new_bands(width)?, spread, kept: zeroed(width)? })
    }

    /// `given` is a buffer with one more element than the row at either end.
    fn cast_mask(&mut self, bands: [Band; 3], pooled: &Range<usize>, given: &mut [i32]) {
        given.fill(0);
        self.kept.fill(0);
        for (band, coefficients) in bands.into_iter().zip(&self.bands) {
            for ((given, kept), &value) in
                given[1..].iter_mut().zip(&mut self.kept).zip(coefficients)
            {
                let (neighbour, own) = band.shares(value);
                *given = given.wrapping_add(neighbour);
                *kept = kept.wrapping_add(own.wrapping_sub(neighbour));
            }
        }
        let width = self.kept.len();
        given[0] = given[1 + reflect(-1, width)];
        given[1 + width] = given[1 + reflect(width as isize, width)];
        for (spread, three) in self.spread.iter_mut().zip(given[pooled.start..].windows(3)) {
            *spread = three[0].wrapping_add(three[1]).wrapping_add(three[2]);
        }
    }
}

const RESTORED: usize = 0;
const ADDED: usize = 1;

pub struct Masking<'a> {
    level: &'a Level,
    decoupling: Decoupling,
    bands: [Band; 3],
    /// The pooled columns, counted from the ring's first.
    pooled: Range<usize>,
    /// The kinds of detail that are scored; each is masked by the other.
    signals: Range<usize>,
    /// The last three rows of each kind.
    rows: [[Row; 2]; 3],
    line: Vec<i32>,
    visible: [[i64; 3]; 2],
    reference: [u64; 3],
}

impl<'a> Masking<'a> {
    pub fn new(level: &'a Level, gain_limit: f64, with_added: bool) -> Result<Self> {
        let finest = level.index == 0;
        let (pooled, ring) = (&level.columns.pooled, &level.columns.ring);
        let rows = || -> Result<_> { Ok([Row::new(level)?, Row::new(level)?]) };
        Ok(Self {
            level,
            decoupling: Decoupling { finest, gain_limit },
            bands: array::from_fn(|band| Band {
                finest,
                diagonal: band == DIAGONAL,
                weight: level.sensitivity.weights[band],
                term_shift: ceil_log2(level.size.width) - if finest { [4, 4, 3][band] } else { 0 },
            }),
            pooled: pooled.start - ring.start..pooled.end - ring.start,
            signals: RESTORED..1 + usize::from(with_added),
            rows: [rows()?, rows()?, rows()?],
            line: zeroed(ring.len() + 2)?,
            visible: [[0; 3]; 2],
            reference: [0; 3],
        })
    }

    /// Takes the rows of the ring in order. A row is pooled once the one below it is in.
    pub fn push(&mut self, y: usize, reference: &Bands, distorted: &Bands) {
        let row = &mut self.rows[y % 3];
        let [restored, added] = row;
        self.decoupling.split(reference, distorted, [&mut restored.bands, &mut added.bands]);
        for signal in self.signals.clone() {
            row[1 - signal].cast_mask(self.bands, &self.pooled, &mut self.line);
        }
        let pooled = &self.level.rows.pooled;
        if y > 0 && pooled.contains(&(y - 1)) {
            self.pool_visible(y - 1);
        }
        if pooled.contains(&y) {
            self.pool_reference(reference);
            if y + 1 == self.level.size.height {
                self.pool_visible(y);
            }
        }
    }

    fn pool_visible(&mut self, y: usize) {
        let height = self.level.size.height;
        let [above, here, below] =
            [-1, 0, 1].map(|k| &self.rows[reflect(y as isize + k, height) % 3]);
        for signal in self.signals.clone() {
            let [top, middle, bottom] = [above, here, below].map(|row| &row[1 - signal]);
            let thresholds = &mut self.line[..self.pooled.len()];
            thresholds.copy_from_slice(&middle.kept[self.pooled.clone()]);
            for row in [top, middle, bottom] {
                for (threshold, &share) in thresholds.iter_mut().zip(&row.spread) {
                    *threshold = threshold.wrapping_add(share);
                }
            }
            for ((band, values), total) in
                self.bands.into_iter().zip(&here[signal].bands).zip(&mut self.visible[signal])
            {
                let pairs = values[self.pooled.clone()].iter().zip(thresholds.iter());
                let cubes = pairs.map(|(&value, &threshold)| band.visible_cube(value, threshold));
                let sum = cubes.fold(0, i64::wrapping_add);
                *total = total.wrapping_add(round_shift(sum, ceil_log2(height)));
            }
        }
    }

    /// The bits that the reference's sum drops from each term and from each row.
    fn reference_shifts(&self) -> (u32, u32) {
        let pooled = self.level.pooled();
        match self.level.index {
            0 => (0, ceil_log2(pooled.area()).saturating_sub(20)),
            _ => (ceil_log2(pooled.width), ceil_log2(pooled.height)),
        }
    }

    fn pool_reference(&mut self, reference: &Bands) {
        let round = |value: u64, shift: u32| value.wrapping_add((1 << shift) >> 1) >> shift;
        let (term_shift, row_shift) = self.reference_shifts();
        let (square_shift, carry) = [(0, 0), (31, 1), (30, 1), (31, 1)][self.level.index];
        for (values, total) in reference.iter().zip(&mut self.reference) {
            let sizes = values[self.pooled.clone()].iter().map(|o| u64::from(o.unsigned_abs()));
            let cubes = sizes.map(|o| round((((o * o) >> square_shift) + carry) * o, term_shift));
            *total = total.wrapping_add(round(cubes.fold(0, u64::wrapping_add), row_shift));
        }
    }

    pub fn energies(&self) -> Energies {
        let index = self.level.index;
        let unit = |fraction_bits: i32, dropped: u32| 2f64.powi(fraction_bits - dropped as i32);
        let visible = |signal: usize| {
            array::from_fn(|band| {
                let sum = self.visible[signal][band];
                let dropped = self.bands[band].term_shift + ceil_log2(self.level.size.height);
                match index {
                    0 => (sum as f64 / unit([52, 52, 57][band], dropped)) as f32,
                    _ => sum as f32 / unit([45, 39, 36][index - 1], dropped) as f32,
                }
            })
        };
        let (term_shift, row_shift) = self.reference_shifts();
        let reference = array::from_fn(|band| {
            let sum =
                self.reference[band] as f64 / unit([18, 32, 27, 23][index], term_shift + row_shift);
            let factor = f64::from(self.level.sensitivity.factors[band]);
            (sum * (factor * factor * factor)) as f32
        });
        Energies { restored: visible(RESTORED), added: visible(ADDED), reference }
    }
}
