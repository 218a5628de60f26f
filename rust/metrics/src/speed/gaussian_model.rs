//! One Gaussian model of all the 5x5 patches of a plane.

use std::array;

use vmafx_twin::{Image, Size};

use super::eigenvalues::eigenvalues;
use super::{dot, sum, Matrix, Vector, BLOCK, EPSILON, ORDER};

/// The patches whose corners lie `step` apart, in raster order.
pub fn patches(image: &Image<f32>, step: usize) -> impl Iterator<Item = Vector> + '_ {
    let Size { width, height } = image.size();
    (0..=height - BLOCK).step_by(step).flat_map(move |y| {
        (0..=width - BLOCK).step_by(step).map(move |x| {
            let mut patch = [0.0; ORDER];
            for (dy, row) in patch.chunks_exact_mut(BLOCK).enumerate() {
                row.copy_from_slice(&image.row(y + dy)[x..x + BLOCK]);
            }
            patch
        })
    })
}

fn covariance(image: &Image<f32>) -> Matrix {
    let mut totals = [0f32; ORDER];
    let mut count = 0;
    for patch in patches(image, 1) {
        totals.iter_mut().zip(patch).for_each(|(total, sample)| *total += sample);
        count += 1;
    }
    let means = totals.map(|total| f64::from(total / count as f32));

    let mut lower = [[0f64; ORDER]; ORDER];
    for patch in patches(image, 1) {
        let centred: [f64; ORDER] = array::from_fn(|i| f64::from(patch[i]) - means[i]);
        for (i, row) in lower.iter_mut().enumerate() {
            row[..=i].iter_mut().zip(&centred).for_each(|(sum, other)| *sum += centred[i] * other);
        }
    }
    array::from_fn(|i| array::from_fn(|j| (lower[i.max(j)][i.min(j)] / f64::from(count)) as f32))
}

/// `left` times `right`, where `left` is the identity in the rows and columns before `first`.
fn multiply(left: &Matrix, right: &Matrix, first: usize) -> Matrix {
    let mut product = *right;
    for (out, weights) in product.iter_mut().zip(left).skip(first) {
        let mut sums = [0.0; ORDER];
        for (weight, row) in weights[first..].iter().zip(&right[first..]) {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
        }
        *out = sums;
    }
    product
}

fn identity() -> Matrix {
    array::from_fn(|i| array::from_fn(|j| f32::from(u8::from(i == j))))
}

/// The product of the Householder reflections that make a matrix upper triangular.
fn triangulating_rotation(matrix: &Matrix) -> Matrix {
    let (mut rest, mut rotation) = (*matrix, identity());
    for k in 0..ORDER - 1 {
        let mut normal: Vector = array::from_fn(|i| if i < k { 0.0 } else { rest[i][k] });
        normal[k] += dot(&normal, &normal).sqrt();
        let length = dot(&normal, &normal).sqrt();
        let normal = normal.map(|value| value / length);
        let mut reflection = normal.map(|a| normal.map(|b| -2.0 * a * b));
        reflection.iter_mut().enumerate().for_each(|(i, row)| row[i] += 1.0);
        rest = multiply(&reflection, &rest, k);
        rotation = multiply(&reflection, &rotation, k);
    }
    rotation
}

pub struct GaussianModel {
    pub eigenvalues: Vector,
    rotation: Matrix,
    /// The rotated covariance.
    triangle: Matrix,
}

impl GaussianModel {
    /// `None` if the covariance is singular.
    pub fn fit(image: &Image<f32>) -> Option<Self> {
        let vanishes = |value: f32| f64::from(value) < EPSILON;
        let covariance = covariance(image);
        let eigenvalues = eigenvalues(&covariance);
        if eigenvalues.into_iter().any(vanishes) {
            return None;
        }
        let rotation = triangulating_rotation(&covariance);
        let triangle = multiply(&rotation, &covariance, 0);
        let singular = triangle.iter().enumerate().any(|(i, row)| vanishes(row[i].abs()));
        (!singular).then_some(Self { eigenvalues, rotation, triangle })
    }

    /// The factor on the covariance that suits this block best.
    pub fn variance(&self, block: &Vector) -> f32 {
        let mut solution: Vector = array::from_fn(|i| dot(&self.rotation[i], block));
        for (i, row) in self.triangle.iter().enumerate().rev() {
            let known = solution[i + 1..].iter().zip(&row[i + 1..]);
            solution[i] = known.fold(solution[i], |rest, (x, r)| rest - x * r) / row[i];
        }
        sum(solution.iter().zip(block).map(|(x, y)| x * y / ORDER as f32))
    }
}
