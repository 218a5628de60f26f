//! Resizing, worked out only at the positions that are wanted.

use std::f64::consts::PI;

use vmafx_twin::{mirror, Plane};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Cuts the plane, or extends it by mirroring.
    Crop,
    Nearest,
    Bilinear,
    Bicubic,
    Lanczos,
}

/// A position in the input, and its weight.
type Tap = (usize, f32);

fn cubic(offset: f32) -> f32 {
    match offset.abs() {
        a if a < 1.0 => (1.25 * a - 2.25) * a * a + 1.0,
        a if a < 2.0 => (((a - 5.0) * a + 8.0) * a - 4.0) * -0.75,
        _ => 0.0,
    }
}

fn lanczos(offset: f32) -> f32 {
    let z = f64::from(offset);
    if z == 0.0 {
        1.0
    } else if z.abs() < 4.0 {
        (4.0 * (PI * z).sin() * (PI * z / 4.0).sin() / (PI * PI * z * z)) as f32
    } else {
        0.0
    }
}

impl Method {
    /// What makes one position of a line that is resized from `from` to `to` samples.
    fn taps(self, position: usize, from: usize, to: usize) -> Vec<Tap> {
        let step = from as f32 / to as f32;
        let centre = ((position as f64 + 0.5) * f64::from(step) - 0.5) as f32;
        let floor = centre.floor();
        let at = |offset: isize| mirror(floor as isize + offset, from);
        let around = |first: isize, last: isize, kernel: fn(f32) -> f32| {
            (first..=last).map(|k| (at(k), kernel(k as f32 - (centre - floor)))).collect()
        };
        match self {
            Self::Crop => vec![(mirror(position as isize, from), 1.0)],
            Self::Nearest => vec![(((position as f32 * step) as usize).min(from - 1), 1.0)],
            Self::Bilinear => {
                // Measured from the mirrored position, so enlarging extrapolates at the start.
                let fraction = centre - at(0) as f32;
                vec![(at(0), 1.0 - fraction), (mirror(centre.ceil() as isize, from), fraction)]
            }
            Self::Bicubic => around(-1, 2, cubic),
            Self::Lanczos => around(-4, 4, lanczos),
        }
    }
}

/// The taps of some positions along one axis.
pub struct Axis {
    method: Method,
    taps: Vec<Tap>,
    taps_each: usize,
}

impl Axis {
    pub fn new(
        method: Method,
        from: usize,
        to: usize,
        positions: impl Iterator<Item = usize>,
    ) -> Self {
        let taps = positions.flat_map(|position| method.taps(position, from, to)).collect();
        Self { method, taps, taps_each: method.taps(0, from, to).len() }
    }

    pub fn count(&self) -> usize {
        self.taps.len() / self.taps_each
    }

    pub fn positions(&self) -> impl Iterator<Item = &[Tap]> {
        self.taps.chunks_exact(self.taps_each)
    }

    /// With these as the columns, makes the row that has the taps `rows`, in 8-bit steps around 0.
    pub fn resize_row(&self, plane: Plane, rows: &[Tap], line: &mut [u16], out: &mut [f32]) {
        let unit = 1.0 / (1 << (plane.depth - 8)) as f32;
        let level = |sample: u16| f32::from(sample) * unit - 128.0;
        if let [(y, _)] = rows {
            plane.read(*y, line);
            out.iter_mut().zip(&self.taps).for_each(|(out, &(x, _))| *out = level(line[x]));
            return;
        }
        out.fill(0.0);
        for &(y, down) in rows {
            plane.read(y, line);
            for (out, taps) in out.iter_mut().zip(self.positions()) {
                *out = taps
                    .iter()
                    .fold(*out, |sum, &(x, across)| sum + level(line[x]) * (across * down));
            }
        }
        if self.method == Method::Lanczos {
            for (out, taps) in out.iter_mut().zip(self.positions()) {
                *out /=
                    super::sum(rows.iter().flat_map(|row| taps.iter().map(|tap| tap.1 * row.1)));
            }
        }
    }
}
