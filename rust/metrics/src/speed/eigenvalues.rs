//! The eigenvalues of a symmetric matrix. Their rounding errors and their order reach the score.

use std::array;
use std::ops::Range;

use super::{dot, sum, Matrix, Vector, EPSILON, ORDER};

const MOST_SWEEPS: usize = 500;

fn hypotenuse(a: f32, b: f32) -> f32 {
    (a * a + b * b).sqrt()
}

/// The cosine and sine of the rotation that turns (x, y) onto the first axis.
fn rotation(x: f32, y: f32) -> (f32, f32) {
    let cosine_of = |tangent: f32| (1.0 / f64::from(1.0 + tangent * tangent).sqrt()) as f32;
    if y == 0.0 {
        (1.0, 0.0)
    } else if y.abs() > x.abs() {
        let sine = cosine_of(-x / y);
        (sine * (-x / y), sine)
    } else {
        let cosine = cosine_of(-y / x);
        (cosine, cosine * (-y / x))
    }
}

struct Tridiagonal {
    diagonal: Vector,
    beside: [f32; ORDER - 1],
}

impl Tridiagonal {
    /// By Householder reflections.
    fn reduce(mut a: Matrix) -> Self {
        let mut beside = [0.0; ORDER - 1];
        for (k, entry) in beside.iter_mut().enumerate() {
            let next = k + 1;
            let mut u = a[k];
            let (pivot, tail) = (u[next], dot(&u[next + 1..], &u[next + 1..]).sqrt());
            if tail == 0.0 {
                *entry = pivot;
                continue;
            }
            *entry = hypotenuse(pivot, tail) * if pivot >= 0.0 { -1.0 } else { 1.0 };
            let tau = (*entry - pivot) / *entry;
            u.iter_mut().for_each(|value| *value /= pivot - *entry);
            u[next] = 1.0;

            let p: Vector = array::from_fn(|i| sum((next..ORDER).map(|j| tau * a[i][j] * u[j])));
            let correction = -0.5 * tau * dot(&p[next..], &u[next..]);
            let q: Vector = array::from_fn(|i| p[i] + correction * u[i]);
            for (i, row) in a.iter_mut().enumerate().skip(next) {
                for (j, value) in row.iter_mut().enumerate().skip(next) {
                    *value -= q[i] * u[j] + u[i] * q[j];
                }
            }
        }
        Self { diagonal: array::from_fn(|i| a[i][i]), beside }
    }

    fn deflate(&mut self, run: Range<usize>) {
        for i in run {
            let scale = self.diagonal[i].abs() + self.diagonal[i + 1].abs();
            if f64::from(self.beside[i].abs()) < EPSILON * f64::from(scale) {
                self.beside[i] = 0.0;
            }
        }
    }

    /// The last stretch beside the diagonal that is not zero.
    fn last_run(&self) -> Option<Range<usize>> {
        let end = 1 + self.beside.iter().rposition(|&e| e != 0.0)?;
        Some(self.beside[..end].iter().rposition(|&e| e == 0.0).map_or(0, |zero| zero + 1)..end)
    }

    /// Wilkinson's shift, unless it would swamp the start of the run.
    fn shift(&self, run: &Range<usize>) -> f32 {
        let (last, coupling) = (self.diagonal[run.end], self.beside[run.end - 1]);
        let gap = (self.diagonal[run.end - 1] - last) / 2.0;
        let shift = if gap == 0.0 {
            last - coupling.abs()
        } else {
            last - gap.signum() * (coupling * (coupling / (gap.abs() + hypotenuse(gap, coupling))))
        };
        let start = self.diagonal[run.start].abs() + self.beside[run.start].abs();
        if EPSILON * f64::from(shift.abs()) > f64::from(start) {
            0.0
        } else {
            shift
        }
    }

    /// One step of the implicit QR iteration.
    fn sweep(&mut self, run: Range<usize>) {
        let shift = self.shift(&run);
        let Self { diagonal: d, beside: e } = self;
        let (mut x, mut y) = (d[run.start] - shift, e[run.start]);
        for k in run.clone() {
            let (c, s) = rotation(x, y);
            if k > run.start {
                e[k - 1] = c * x - s * y;
            }
            let (p, o, q) = (d[k], e[k], d[k + 1]);
            let (upper, lower) = (s * p + c * o, s * o + c * q);
            d[k] = c * (c * p - s * o) + s * (s * q - c * o);
            e[k] = c * upper - s * lower;
            d[k + 1] = s * upper + c * lower;
            if k + 1 < run.end {
                (x, y) = (e[k], -s * e[k + 1]);
                e[k + 1] *= c;
            }
        }
    }
}

/// Unsorted.
pub fn eigenvalues(matrix: &Matrix) -> Vector {
    let mut matrix = Tridiagonal::reduce(*matrix);
    matrix.deflate(0..ORDER - 1);
    for _ in 0..MOST_SWEEPS {
        match matrix.last_run() {
            Some(run) => {
                matrix.sweep(run.clone());
                matrix.deflate(run);
            }
            None => break,
        }
    }
    matrix.diagonal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_spectrum_of_ones_plus_the_identity() {
        let matrix = array::from_fn(|i| array::from_fn(|j| if i == j { 2.0 } else { 1.0 }));
        let mut found = eigenvalues(&matrix);
        found.sort_by(f32::total_cmp);
        for (i, value) in found.into_iter().enumerate() {
            let expected = if i == ORDER - 1 { 26.0 } else { 1.0 };
            assert!((value - expected).abs() < 1e-4, "{found:?}");
        }
    }
}
