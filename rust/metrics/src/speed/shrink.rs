//! Shrinks a plane 16 times and removes the local mean.

use std::f64::consts::PI;

use vmafx_twin::{mirror, zeroed, Image, Plane, Result, Setup, Size};

use super::resize::{Axis, Method};
use super::{dot, sum, BLOCK};

const FACTOR: usize = 16;

fn prescaled(length: usize, prescale: f64) -> usize {
    (length as f64 * prescale + 0.5) as usize
}

/// The shortest side that still holds one block.
pub fn least_side(prescale: f64) -> usize {
    let enough = |&length: &usize| prescaled(length, prescale) >= FACTOR * BLOCK;
    (1..=usize::from(u16::MAX)).find(enough).unwrap_or(u16::MAX.into())
}

/// A Gaussian of about `width` taps, whose deviation is `spread` fifths of their number.
fn gaussian(width: f32, spread: f32) -> Vec<f32> {
    let count = (width.ceil() as i32 | 1).max(3);
    let deviation = f64::from(spread * count as f32 / 5.0);
    let peak = (1.0 / (deviation * (2.0 * PI).sqrt())) as f32;
    let height = |z: f64| (-0.5 * z / deviation * z / deviation).exp() as f32 / peak;
    let heights: Vec<f32> = (-count / 2..=count / 2).map(|z| height(z.into())).collect();
    let total = sum(heights.iter().copied());
    heights.iter().map(|height| height / total).collect()
}

/// The positions that a filter reads around `centre`.
fn window(centre: usize, taps: &[f32], length: usize) -> impl Iterator<Item = usize> {
    let radius = taps.len() as isize / 2;
    (-radius..=radius).map(move |offset| mirror(centre as isize + offset, length))
}

fn add_scaled(sums: &mut [f32], weight: f32, row: &[f32]) {
    sums.iter_mut().zip(row).for_each(|(sum, sample)| *sum += weight * sample);
}

pub struct Shrinker {
    anti_alias: Vec<f32>,
    local_mean: Vec<f32>,
    /// For each sample that is kept, the positions under the anti-alias filter.
    columns: Axis,
    rows: Axis,
    small: Size,
}

impl Shrinker {
    pub fn new(setup: &Setup, size: Size) -> Result<Self> {
        let prescale = setup.number("speed_prescale")?;
        let scaled = Size::new(prescaled(size.width, prescale), prescaled(size.height, prescale));
        let method = if scaled == size || (prescale - 1.0).abs() < 0.001 {
            Method::Crop
        } else {
            let names = [
                ("nearest", Method::Nearest),
                ("bilinear", Method::Bilinear),
                ("bicubic", Method::Bicubic),
                ("lanczos4", Method::Lanczos),
            ];
            setup.choice("speed_prescale_method", &names)?
        };
        let kernel_scale = setup.number("speed_kernelscale")? as f32;
        let anti_alias = gaussian(9.0 * kernel_scale, 2.0);
        let axis = |from: usize, to: usize| {
            let read = (0..to / FACTOR).flat_map(|i| window(FACTOR * i, &anti_alias, to));
            Axis::new(method, from, to, read)
        };
        Ok(Self {
            columns: axis(size.width, scaled.width),
            rows: axis(size.height, scaled.height),
            small: Size::new(scaled.width / FACTOR, scaled.height / FACTOR),
            local_mean: gaussian(2.0 * kernel_scale, 1.0),
            anti_alias,
        })
    }

    /// The result is cut to whole blocks.
    pub fn shrink<'a>(
        &self,
        plane: Plane,
        [small, detail]: &'a mut [Image<f32>; 2],
    ) -> Result<&'a Image<f32>> {
        self.decimate(plane, small)?;
        let Size { width, height } = self.small;
        detail.resize(Size::new(width - width % BLOCK, height - height % BLOCK))?;
        let taps = &self.local_mean;
        let mut down = zeroed(width)?;
        for (y, out) in detail.rows_mut().enumerate() {
            down.fill(0.0);
            for (row, &tap) in window(y, taps, height).zip(taps) {
                add_scaled(&mut down, tap, small.row(row));
            }
            for (x, (out, sample)) in out.iter_mut().zip(small.row(y)).enumerate() {
                *out = sample - sum(window(x, taps, width).zip(taps).map(|(x, tap)| tap * down[x]));
            }
        }
        Ok(detail)
    }

    fn decimate(&self, plane: Plane, small: &mut Image<f32>) -> Result<()> {
        small.resize(self.small)?;
        let taps = &self.anti_alias;
        let mut line = plane.new_row()?;
        let (mut resized, mut down) =
            (zeroed(self.columns.count())?, zeroed(self.columns.count())?);
        let mut rows = self.rows.positions();
        for out in small.rows_mut() {
            down.fill(0.0);
            for (&tap, row) in taps.iter().zip(&mut rows) {
                self.columns.resize_row(plane, row, &mut line, &mut resized);
                add_scaled(&mut down, tap, &resized);
            }
            for (out, samples) in out.iter_mut().zip(down.chunks_exact(taps.len())) {
                *out = dot(taps, samples);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_are_libvmafs() {
        let bits = |taps: Vec<f32>| taps.into_iter().map(f32::to_bits).collect::<Vec<_>>();
        assert_eq!(bits(gaussian(2.0, 1.0)), [0x3e2a5f21, 0x3f2ad06f, 0x3e2a5f21]);
        assert_eq!(bits(gaussian(9.0, 2.0))[..2], [0x3d9aedc6, 0x3dcaf6b8]);
    }

    #[test]
    fn the_least_side_follows_the_prescale() {
        assert_eq!([1.0, 0.5, 0.6].map(least_side), [80, 159, 133]);
    }
}
