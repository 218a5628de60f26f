//! From features to a model's score, in safe Rust. The order of every operation is libvmaf's.
#![forbid(unsafe_code)]

mod exp;

/// A support vector regression with a radial kernel.
pub struct Regression<'a> {
    pub gamma: f64,
    pub rho: f64,
    /// Each is its coefficient, then a value for every feature.
    pub vectors: &'a [f64],
    pub normalisation: Option<Normalisation<'a>>,
    pub correction: Option<ChromaCorrection>,
}

/// The score's line comes first, then each feature's.
pub struct Normalisation<'a> {
    pub slopes: &'a [f64],
    pub intercepts: &'a [f64],
}

/// Where the chroma feature is 0, a value derived from the luma feature stands in for it.
pub struct ChromaCorrection {
    pub strength: f64,
    pub chroma_feature: usize,
    pub luma_feature: usize,
}

impl Regression<'_> {
    fn normalise(&self, line: usize, value: f64) -> f64 {
        self.normalisation.as_ref().map_or(value, |n| n.slopes[line] * value + n.intercepts[line])
    }

    fn denormalise(&self, line: usize, value: f64) -> f64 {
        self.normalisation.as_ref().map_or(value, |n| (value - n.intercepts[line]) / n.slopes[line])
    }

    /// The score before transform and clip.
    pub fn predict(&self, features: &[f64]) -> f64 {
        let mut inputs: Vec<f64> =
            (1..).zip(features).map(|(i, &f)| self.normalise(i, f)).collect();
        if let Some(ChromaCorrection { strength, chroma_feature, luma_feature }) = self.correction {
            // The way back from the normalised inputs is part of the result.
            let [chroma, luma] =
                [chroma_feature, luma_feature].map(|i| self.denormalise(1 + i, inputs[i]));
            if chroma == 0.0 {
                inputs[chroma_feature] =
                    self.normalise(1 + chroma_feature, -strength * luma + strength);
            }
        }
        let terms = self.vectors.chunks_exact(1 + inputs.len()).map(|vector| {
            let distance = sum(inputs.iter().zip(&vector[1..]).map(|(x, s)| (x - s) * (x - s)));
            vector[0] * exp::exp(-self.gamma * distance)
        });
        self.denormalise(0, sum(terms) - self.rho)
    }
}

/// From 0, in rising order.
fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(0.0, |sum, term| sum + term)
}

#[derive(Default)]
pub struct Transform<'a> {
    /// The constant, linear and quadratic coefficient.
    pub polynomial: [Option<f64>; 3],
    /// None, or at least two (x, y) with x rising.
    pub knots: &'a [[f64; 2]],
    pub at_most_input: bool,
    pub at_least_input: bool,
}

impl Transform<'_> {
    fn apply(&self, input: f64) -> f64 {
        let curved = match self.polynomial {
            [None, None, None] => input,
            [p0, p1, p2] => sum([p0, p1.map(|p| p * input), p2.map(|p| p * input * input)]
                .into_iter()
                .flatten()),
        };
        let output = self.follow_knots(curved);
        let refused =
            (self.at_most_input && output > input) || (self.at_least_input && output < input);
        if refused {
            input
        } else {
            output
        }
    }

    fn follow_knots(&self, x: f64) -> f64 {
        let mut segments = self.knots.windows(2).map(|two| (two[0], two[1]));
        let first = segments.next();
        match segments.rfind(|(from, _)| from[0] <= x).or(first) {
            None => x,
            Some(_) if x.is_nan() => 0.0,
            Some(([_, y0], [_, y1])) if y0 == y1 => y0,
            Some(([x0, y0], [x1, y1])) => {
                let slope = (y1 - y0) / (x1 - x0);
                slope * x + (y0 - x0 * slope)
            }
        }
    }
}

/// From a prediction to the score that is reported.
#[derive(Default)]
pub struct Scale<'a> {
    pub transform: Transform<'a>,
    pub clip: Option<[f64; 2]>,
}

impl Scale<'_> {
    pub fn apply(&self, predicted: f64) -> f64 {
        let score = self.transform.apply(predicted);
        match self.clip {
            Some([low, _]) if score < low => low,
            Some([_, high]) if score > high => high,
            _ => score,
        }
    }

    /// The mean, the deviation and the ends of the 95 % interval of a collection's predictions,
    /// which get sorted.
    pub fn bootstrap(&self, members: &mut [f64]) -> [f64; 4] {
        let count = members.len() as f64;
        let mean = sum(members.iter().copied()) / count;
        let deviation = (sum(members.iter().map(|y| (y - mean) * (y - mean))) / count).sqrt();
        let slope = (self.apply(mean + 0.01) - self.apply(mean - 0.01)) / 0.02;

        members.sort_by(|a, b| a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())));
        let [low, high] = [2.5, 97.5].map(|percent| self.apply(percentile(members, percent)));
        [self.apply(mean), deviation * slope, low, high]
    }
}

fn percentile(sorted: &[f64], percent: f64) -> f64 {
    let position = percent * (sorted.len() - 1) as f64 / 100.0;
    let (below, above) = (position.floor(), position.ceil());
    if below == above {
        return sorted[below as usize];
    }
    sorted[below as usize] * (above - position) + sorted[above as usize] * (position - below)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knots_extrapolate_and_turn_nan_into_zero() {
        let knots = [[0.0, 0.0], [10.0, 20.0], [20.0, 25.0]];
        let transform = Transform { knots: &knots, ..Transform::default() };
        let scores = [-1.0, 5.0, 10.0, 30.0, f64::NAN].map(|x| transform.apply(x));
        assert_eq!(scores, [-2.0, 10.0, 20.0, 30.0, 0.0]);
    }

    #[test]
    fn the_spread_vanishes_where_the_clip_acts() {
        let scale = Scale { clip: Some([0.0, 100.0]), ..Scale::default() };
        assert_eq!(scale.bootstrap(&mut [103.0, 101.0, 102.0]), [100.0, 0.0, 100.0, 100.0]);
    }
}
