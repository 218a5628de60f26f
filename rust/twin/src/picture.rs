//! The host's pictures, as twins see them.

use std::fmt;

use crate::{zeroed, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub fn area(self) -> usize {
        self.width * self.height
    }

    /// Rounded up.
    pub fn halved(self) -> Self {
        Self::new(self.width - self.width / 2, self.height - self.height / 2)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub luma: Size,
    /// Rounded down where it is subsampled, so it can be empty.
    pub chroma: Size,
    /// How often chroma is halved, across and down; `None` in grey video.
    pub subsampling: Option<(u32, u32)>,
    pub depth: u32,
}

impl Format {
    pub fn size(&self, plane: usize) -> Size {
        if plane == 0 {
            self.luma
        } else {
            self.chroma
        }
    }
}

pub trait Picture {
    /// A row's samples: bytes at 8 bits, else pairs of bytes in the machine's order.
    fn row(&self, plane: usize, y: usize) -> &[u8];
}

#[derive(Clone, Copy)]
pub struct Plane<'a> {
    picture: &'a dyn Picture,
    index: usize,
    pub size: Size,
    pub depth: u32,
}

impl Plane<'_> {
    /// A buffer for [`Plane::read`].
    pub fn new_row(&self) -> Result<Vec<u16>> {
        zeroed(self.size.width)
    }

    /// Copies row `y`, whatever its depth and alignment. Samples may exceed the depth.
    pub fn read(&self, y: usize, row: &mut [u16]) {
        let bytes = self.picture.row(self.index, y);
        if self.depth > 8 {
            for (sample, pair) in row.iter_mut().zip(bytes.chunks_exact(2)) {
                *sample = u16::from_ne_bytes([pair[0], pair[1]]);
            }
        } else {
            for (sample, &byte) in row.iter_mut().zip(bytes) {
                *sample = byte.into();
            }
        }
    }
}

/// One frame of the reference and of one distorted video.
pub struct Pair<'a> {
    pub format: Format,
    /// The frame's number in logs.
    pub frame: u32,
    /// Which distorted video this is.
    pub input: usize,
    /// This frame's, then earlier ones. Before the video's start stands some other picture.
    pub references: &'a [&'a dyn Picture],
    pub distorted: &'a dyn Picture,
}

impl<'a> Pair<'a> {
    pub fn reference(&self, plane: usize) -> Plane<'a> {
        self.earlier_reference(0, plane)
    }

    pub fn earlier_reference(&self, frames: usize, plane: usize) -> Plane<'a> {
        self.plane(self.references[frames], plane)
    }

    pub fn distorted(&self, plane: usize) -> Plane<'a> {
        self.plane(self.distorted, plane)
    }

    /// Adds up a function of the absolute difference of each sample of a plane.
    pub fn sum_differences(&self, plane: usize, term: impl Fn(u16) -> u64) -> Result<u64> {
        let (reference, distorted) = (self.reference(plane), self.distorted(plane));
        let (mut left, mut right) = (reference.new_row()?, distorted.new_row()?);
        let mut sum = 0;
        for y in 0..reference.size.height {
            reference.read(y, &mut left);
            distorted.read(y, &mut right);
            sum += left.iter().zip(&right).map(|(&a, &b)| term(a.abs_diff(b))).sum::<u64>();
        }
        Ok(sum)
    }

    fn plane(&self, picture: &'a dyn Picture, index: usize) -> Plane<'a> {
        Plane { picture, index, size: self.format.size(index), depth: self.format.depth }
    }
}

/// The edge rule of most filters: -i reads i, and length - 1 + i reads length - 1 - i.
pub fn mirror(position: isize, length: usize) -> usize {
    let position = position.unsigned_abs();
    if position < length {
        position
    } else {
        2 * (length - 1) - position
    }
}
