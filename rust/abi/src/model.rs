//! Model prediction, as C drives it.

use std::{array, slice};

use vmafx_model::{ChromaCorrection, Normalisation, Regression, Scale, Transform};

use crate::failure::guard;
use crate::views;
use crate::{VxRustError, VxRustRegression, VxRustScale};

unsafe fn regression_of(model: &VxRustRegression) -> Regression<'_> {
    let width = 1 + model.feature_count;
    // SAFETY: the caller vouches for the arrays.
    let [vectors, slopes, intercepts] =
        [(model.vectors, model.vector_count), (model.slopes, 1), (model.intercepts, 1)]
            .map(|(first, rows)| unsafe { views::array(first, rows * width) });
    Regression {
        gamma: model.gamma,
        rho: model.rho,
        vectors,
        normalisation: model.normalised.then_some(Normalisation { slopes, intercepts }),
        correction: model.corrects_chroma.then_some(ChromaCorrection {
            strength: model.correction_strength,
            chroma_feature: model.chroma_feature,
            luma_feature: model.luma_feature,
        }),
    }
}

unsafe fn scale_of(scale: &VxRustScale) -> Scale<'_> {
    let transform = scale.transformed.then(|| Transform {
        polynomial: array::from_fn(|i| scale.has_term[i].then_some(scale.term[i])),
        // SAFETY: the caller vouches for two doubles for each knot.
        knots: unsafe { views::array(scale.knots.cast(), scale.knot_count) },
        at_most_input: scale.at_most_input,
        at_least_input: scale.at_least_input,
    });
    Scale { transform: transform.unwrap_or_default(), clip: scale.clipped.then_some(scale.clip) }
}

/// `regressed` is the score before transform and clip.
#[no_mangle]
pub unsafe extern "C" fn vx_rust_predict(
    regression: &VxRustRegression,
    scale: &VxRustScale,
    features: *const f64,
    regressed: &mut f64,
    score: &mut f64,
    error: &mut VxRustError,
) -> bool {
    guard(error, || {
        // SAFETY: the caller vouches for the model, and for a value for each of its features.
        unsafe {
            *regressed =
                regression_of(regression).predict(views::array(features, regression.feature_count));
            *score = scale_of(scale).apply(*regressed);
        }
        Ok(())
    })
}

/// Sorts `regressed`, and writes four statistics: bagging, deviation, and the interval's ends.
#[no_mangle]
pub unsafe extern "C" fn vx_rust_bootstrap(
    scale: &VxRustScale,
    regressed: *mut f64,
    count: usize,
    statistics: *mut f64,
    error: &mut VxRustError,
) -> bool {
    guard(error, || {
        // SAFETY: the caller vouches for the scale and both arrays.
        unsafe {
            let members = slice::from_raw_parts_mut(regressed, count);
            statistics.cast::<[f64; 4]>().write(scale_of(scale).bootstrap(members));
        }
        Ok(())
    })
}
