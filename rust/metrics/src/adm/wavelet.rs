//! The Daubechies-2 transform, one row of a level at a time.

use std::ops::Range;

use vmafx_twin::{zeroed, Image, Plane, Result};

use super::level::{reflect, Level};
use super::{round_shift, Bands};

type Taps = [i16; 4];
const LOW: Taps = [15826, 27411, 7345, -4240];
const HIGH: Taps = [-4240, -7345, 27411, -15826];

/// 16 bits at the finest level, 32 at the others.
trait Sample: Copy + Default + Into<i32> {
    fn filter(taps: Taps, samples: [Self; 4], shift: u32) -> Self;
}

impl Sample for i16 {
    fn filter(taps: Taps, samples: [i16; 4], shift: u32) -> i16 {
        let term = |k: usize| i32::from(taps[k]) * i32::from(samples[k]);
        ((term(0) + term(1) + term(2) + term(3) + (1 << (shift - 1))) >> shift) as i16
    }
}

impl Sample for i32 {
    fn filter(taps: Taps, samples: [i32; 4], shift: u32) -> i32 {
        let term = |k: usize| i64::from(taps[k]) * i64::from(samples[k]);
        round_shift(term(0) + term(1) + term(2) + term(3), shift) as i32
    }
}

/// Filters down, then across.
struct Filter<'a, T> {
    level: &'a Level,
    /// Between the two passes, with room for one sample before the row and two after it.
    line: Vec<T>,
    shifts: [u32; 2],
}

impl<'a, T: Sample> Filter<'a, T> {
    fn new(level: &'a Level, source_width: usize, shifts: [u32; 2]) -> Result<Self> {
        Ok(Self { level, line: zeroed(source_width + 3)?, shifts })
    }

    #[inline(always)] // so that the taps are constants
    fn down(&mut self, taps: Taps, rows: [&[T]; 4]) {
        let width = rows[0].len();
        let columns = self.level.columns.sources(width);
        let (count, shift) = (columns.len(), self.shifts[0]);
        let from = |k: usize| &rows[k][columns.start..][..count];
        let (a, b, c, d) = (from(0), from(1), from(2), from(3));
        let line = &mut self.line[1 + columns.start..][..count];
        for x in 0..count {
            line[x] = T::filter(taps, [a[x], b[x], c[x], d[x]], shift);
        }
        for x in [-1, width as isize, width as isize + 1] {
            self.line[(1 + x) as usize] = self.line[1 + reflect(x, width)];
        }
    }

    #[inline(always)]
    fn across(&self, taps: Taps, columns: &Range<usize>, band: &mut [i32]) {
        let line = &self.line[2 * columns.start..2 * columns.end + 2];
        let pairs = line.chunks_exact(2).zip(line[2..].chunks_exact(2));
        for (out, (left, right)) in band.iter_mut().zip(pairs) {
            *out = T::filter(taps, [left[0], left[1], right[0], right[1]], self.shifts[1]).into();
        }
    }

    fn row(&mut self, rows: [&[T]; 4], approximation: &mut [i32], details: Option<&mut Bands>) {
        let columns = &self.level.columns;
        self.down(LOW, rows);
        self.across(LOW, &columns.needed, &mut approximation[columns.needed.clone()]);
        if let Some([horizontal, vertical, diagonal]) = details {
            self.across(HIGH, &columns.ring, vertical);
            self.down(HIGH, rows);
            self.across(LOW, &columns.ring, horizontal);
            self.across(HIGH, &columns.ring, diagonal);
        }
    }
}

fn source_rows(y: usize, height: usize) -> [usize; 4] {
    [-1, 0, 1, 2].map(|k| reflect(2 * y as isize + k, height))
}

pub trait Transform {
    /// Makes row `y` of the approximation, and of the details within the ring.
    fn row(&mut self, y: usize, approximation: &mut [i32], details: Option<&mut Bands>);
}

/// The first level, which reads the picture.
pub struct Finest<'a> {
    filter: Filter<'a, i16>,
    plane: Plane<'a>,
    raw: Vec<u16>,
    /// The last four rows, centred on zero, each with its number.
    centred: [(Option<usize>, Vec<i16>); 4],
}

impl<'a> Finest<'a> {
    pub fn new(level: &'a Level, plane: Plane<'a>) -> Result<Self> {
        let row = || zeroed(plane.size.width).map(|row| (None, row));
        Ok(Self {
            filter: Filter::new(level, plane.size.width, [plane.depth, 16])?,
            plane,
            raw: plane.new_row()?,
            centred: [row()?, row()?, row()?, row()?],
        })
    }
}

impl Transform for Finest<'_> {
    fn row(&mut self, y: usize, approximation: &mut [i32], details: Option<&mut Bands>) {
        let rows = source_rows(y, self.plane.size.height);
        let middle = 1 << (self.plane.depth - 1);
        for row in rows {
            let (held, centred) = &mut self.centred[row % 4];
            if held.replace(row) != Some(row) {
                self.plane.read(row, &mut self.raw);
                for (out, sample) in centred.iter_mut().zip(&self.raw) {
                    *out = sample.wrapping_sub(middle) as i16;
                }
            }
        }
        self.filter.row(rows.map(|row| &self.centred[row % 4].1[..]), approximation, details);
    }
}

/// A later level, which reads the approximation of the one before.
pub struct Coarse<'a> {
    filter: Filter<'a, i32>,
    finer: &'a Image<i32>,
}

impl<'a> Coarse<'a> {
    pub fn new(level: &'a Level, finer: &'a Image<i32>) -> Result<Self> {
        let shifts = [[0, 15], [16, 16], [16, 15]][level.index - 1];
        Ok(Self { filter: Filter::new(level, finer.size().width, shifts)?, finer })
    }
}

impl Transform for Coarse<'_> {
    fn row(&mut self, y: usize, approximation: &mut [i32], details: Option<&mut Bands>) {
        let rows = source_rows(y, self.finer.size().height).map(|row| self.finer.row(row));
        self.filter.row(rows, approximation, details);
    }
}
