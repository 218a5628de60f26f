//! Which coefficients of each level can reach the score.

use std::ops::Range;

use vmafx_twin::Size;

use super::sensitivity::Sensitivity;

pub const LEVELS: usize = 4;

/// The columns or the rows of a level. Each range contains the one before.
pub struct Axis {
    pub pooled: Range<usize>,
    /// With the neighbours that mask.
    pub ring: Range<usize>,
    /// With those that coarser levels read.
    pub needed: Range<usize>,
}

impl Axis {
    fn new(length: usize, coarser: Option<&Axis>) -> Self {
        let margin = length.saturating_sub(5) / 10;
        let ring = margin.saturating_sub(1)..length.min(length - margin + 1);
        let read = coarser.map_or(ring.clone(), |axis| axis.sources(length));
        let needed = ring.start.min(read.start)..ring.end.max(read.end);
        Self { pooled: margin..length - margin, ring, needed }
    }

    /// What the transform reads of the finer level, which has `length` samples.
    pub fn sources(&self, length: usize) -> Range<usize> {
        (2 * self.needed.start).saturating_sub(1)..length.min(2 * self.needed.end + 1)
    }
}

/// The position that stands in for one beyond the edge. The two ends mirror differently.
pub fn reflect(position: isize, length: usize) -> usize {
    let position = position.unsigned_abs();
    position.min(2 * length - 1 - position)
}

pub struct Level {
    pub index: usize,
    pub size: Size,
    pub columns: Axis,
    pub rows: Axis,
    pub sensitivity: Sensitivity,
    /// It only supplies the next level.
    pub skipped: bool,
}

impl Level {
    pub fn all(
        picture: Size,
        sensitivities: [Sensitivity; LEVELS],
        skip_finest: bool,
    ) -> Vec<Self> {
        let mut levels: Vec<Self> = Vec::new();
        for (index, sensitivity) in sensitivities.into_iter().enumerate().rev() {
            let size = (0..=index).fold(picture, |size, _| size.halved());
            let columns = Axis::new(size.width, levels.last().map(|level| &level.columns));
            let rows = Axis::new(size.height, levels.last().map(|level| &level.rows));
            let skipped = skip_finest && index == 0;
            levels.push(Self { index, size, columns, rows, sensitivity, skipped });
        }
        levels.reverse();
        levels
    }

    pub fn pooled(&self) -> Size {
        Size::new(self.columns.pooled.len(), self.rows.pooled.len())
    }
}
