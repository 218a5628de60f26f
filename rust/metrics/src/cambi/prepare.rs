//! The 10-bit working picture, its flat areas and its scales.

use std::{iter, mem};

use vmafx_twin::{zeroed, Image, Plane, Result, Size};

use crate::ceil_log2;

pub struct Preparation {
    size: Size,
    /// The input's columns and rows to take, unless the size stays.
    picks: Option<[Vec<usize>; 2]>,
    smooth: bool,
}

/// The running sum drifts, and libvmaf's choice of samples drifts with it.
fn nearest(from: usize, to: usize) -> Vec<usize> {
    let step = from as f32 / to as f32;
    let positions = iter::successors(Some(step / 2.0 - 0.5), |position| Some(position + step));
    positions.take(to).map(|at| ((f64::from(at) + 0.5) as usize).min(from - 1)).collect()
}

impl Preparation {
    pub fn new(input: Size, size: Size, smooth: bool) -> Self {
        let picks = || [nearest(input.width, size.width), nearest(input.height, size.height)];
        Self { size, picks: (input != size).then(picks), smooth }
    }

    pub fn load(&self, plane: Plane, picture: &mut Image<u16>) -> Result<()> {
        picture.resize(self.size)?;
        let mut line = plane.new_row()?;
        for (y, row) in picture.rows_mut().enumerate() {
            if let Some([columns, rows]) = &self.picks {
                plane.read(rows[y], &mut line);
                row.iter_mut().zip(columns).for_each(|(sample, &x)| *sample = line[x]);
            } else {
                plane.read(y, row);
            }
            match plane.depth {
                depth @ 0..=10 => row.iter_mut().for_each(|v| *v <<= 10 - depth),
                depth => row
                    .iter_mut()
                    .for_each(|v| *v = (*v >> (depth - 10)) + ((*v >> (depth - 11)) & 1)),
            }
        }
        if self.smooth {
            remove_dither(picture)?;
        }
        Ok(())
    }
}

/// The mean of 2x2 samples. Repeating the last row and column gives the shorter means there.
fn remove_dither(picture: &mut Image<u16>) -> Result<()> {
    let Size { width, height } = picture.size();
    let mut sums = zeroed::<u16>(width + 1)?;
    for y in 0..height {
        let (row, below) = (picture.row(y), picture.row((y + 1).min(height - 1)));
        for ((sum, a), &b) in sums.iter_mut().zip(row).zip(below) {
            *sum = a.wrapping_add(b);
        }
        sums[width] = sums[width - 1];
        for (sample, two) in picture.row_mut(y).iter_mut().zip(sums.windows(2)) {
            *sample = two[0].wrapping_add(two[1]) >> 2;
        }
    }
    Ok(())
}

/// Sets `mask` to 1 where enough of the 7x7 samples around equal their right and lower neighbours.
pub fn find_flat_areas(
    picture: &Image<u16>,
    level: &mut Image<u8>,
    mask: &mut Image<u8>,
) -> Result<()> {
    const RADIUS: usize = 3;
    let size @ Size { width, height } = picture.size();
    level.resize(size)?;
    mask.resize(size)?;
    for (y, out) in level.rows_mut().enumerate() {
        let (row, below) = (picture.row(y), picture.row((y + 1).min(height - 1)));
        for ((out, two), &below) in out.iter_mut().zip(row.windows(2)).zip(below) {
            *out = u8::from((two[0] == two[1]) & (two[0] == below));
        }
        out[width - 1] = u8::from(row[width - 1] == below[width - 1]);
    }

    let threshold = ((15 + 3 * ceil_log2((width / 64) * (height / 64))) / 2) as u8;
    let mut columns = zeroed::<u8>(width + 2 * RADIUS)?;
    for entering in 0..height + RADIUS {
        if entering < height {
            columns[RADIUS..].iter_mut().zip(level.row(entering)).for_each(|(sum, z)| *sum += z);
        }
        if let Some(leaving) = entering.checked_sub(2 * RADIUS + 1) {
            columns[RADIUS..].iter_mut().zip(level.row(leaving)).for_each(|(sum, z)| *sum -= z);
        }
        if let Some(y) = entering.checked_sub(RADIUS) {
            for (out, w) in mask.row_mut(y).iter_mut().zip(columns.windows(2 * RADIUS + 1)) {
                *out = u8::from(w[0] + w[1] + w[2] + w[3] + w[4] + w[5] + w[6] > threshold);
            }
        }
    }
    Ok(())
}

/// Keeps the even rows and columns.
pub fn halve<T: Copy + Default>(image: &mut Image<T>, spare: &mut Image<T>) -> Result<()> {
    spare.resize(image.size().halved())?;
    for (half, whole) in spare.rows_mut().zip(image.rows().step_by(2)) {
        half.iter_mut().zip(whole.chunks_exact(2)).for_each(|(out, two)| *out = two[0]);
        half[half.len() - 1] = whole[2 * (half.len() - 1)];
    }
    mem::swap(image, spare);
    Ok(())
}

/// The value that occurs twice, or else the smallest.
fn mode(a: u16, b: u16, c: u16) -> u16 {
    let fallback = if b == c { b } else { a.min(b).min(c) };
    if (a == b) | (a == c) {
        a
    } else {
        fallback
    }
}

/// Across, then down. The first and last rows stay as they are.
pub fn filter_by_mode(picture: &mut Image<u16>, across: &mut Image<u16>) -> Result<()> {
    across.resize(picture.size())?;
    for (out, row) in across.rows_mut().zip(picture.rows()) {
        out.copy_from_slice(row);
        for (out, three) in out[1..].iter_mut().zip(row.windows(3)) {
            *out = mode(three[0], three[1], three[2]);
        }
    }
    for y in 1..picture.size().height - 1 {
        let columns = across.row(y - 1).iter().zip(across.row(y)).zip(across.row(y + 1));
        for (out, ((&a, &b), &c)) in picture.row_mut(y).iter_mut().zip(columns) {
            *out = mode(a, b, c);
        }
    }
    Ok(())
}
