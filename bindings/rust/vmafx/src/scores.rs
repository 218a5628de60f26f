//! Reading results. Nothing here waits for frames.

use std::ffi::CStr;
use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::ptr;

use crate::text::{self, c_string};
use crate::{sys, Context, Error, ErrorKind, Result};

/// One frame's value in a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The frame's index.
    pub frame: u32,
    /// Its value.
    pub value: f64,
}

/// Where a series comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SeriesKind {
    /// A metric.
    Feature,
    /// A model.
    Model,
    /// A member or a statistic of a bootstrap collection.
    Bootstrap,
    /// One value for the whole video, and none for frames.
    Aggregate,
    /// A kind of a library that is newer than this crate.
    Other,
}

/// One output of a model or a metric.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Series {
    /// Its name in logs.
    pub name: String,
    /// Its name in model files. Either one finds it.
    pub key: String,
    /// Where it comes from.
    pub kind: SeriesKind,
    /// The frames among which its values lie.
    pub frames: Range<u64>,
    /// Its value for the whole video, if it has one and the run has finished.
    pub aggregate: Option<f64>,
    /// Whether it measures a fault, as `cambi` does.
    pub lower_is_better: bool,
}

/// A way to make one value of many. It displays as its name in logs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pool {
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The arithmetic mean.
    Mean,
    /// The harmonic mean of the values plus 1, less 1.
    HarmonicMean,
    /// The 50th percentile.
    Median,
    /// The standard deviation.
    StdDev,
    /// From 0 to 100.
    Percentile(f64),
}

impl fmt::Display for Pool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Min => "min",
            Self::Max => "max",
            Self::Mean => "mean",
            Self::HarmonicMean => "harmonic_mean",
            Self::Median => "median",
            Self::StdDev => "stddev",
            Self::Percentile(percent) => return write!(formatter, "perc{percent}"),
        })
    }
}

/// The first frame and the one past the last, where they are bounded.
pub(crate) fn ends_of(frames: impl RangeBounds<u32>) -> (Option<u64>, Option<u64>) {
    let place = |bound: Bound<&u32>, if_included, if_excluded| match bound {
        Bound::Included(&frame) => Some(u64::from(frame) + if_included),
        Bound::Excluded(&frame) => Some(u64::from(frame) + if_excluded),
        Bound::Unbounded => None,
    };
    (place(frames.start_bound(), 0, 1), place(frames.end_bound(), 1, 0))
}

/// A number that is too large becomes one that the library refuses too.
pub(crate) fn input_number(input: usize) -> u32 {
    input.try_into().unwrap_or(u32::MAX)
}

impl Context {
    /// An input's series, in the order of logs. Inputs count from 0.
    pub fn series(&self, input: usize) -> Result<Vec<Series>> {
        let context = self.raw()?;
        if input >= self.inputs {
            self.receipt(input)?; // for its message: vmafx_series has none
        }
        let read = |position| {
            let mut raw = sys::VmafxSeries::default();
            // SAFETY: a series that exists has both names, which live as long as the context.
            let (name, key) = unsafe {
                sys::vmafx_series(context, input_number(input), position, &mut raw)
                    .then(|| (text::copy(raw.name), text::copy(raw.key)))?
            };
            let kind = match raw.kind {
                sys::VMAFX_SERIES_FEATURE => SeriesKind::Feature,
                sys::VMAFX_SERIES_MODEL => SeriesKind::Model,
                sys::VMAFX_SERIES_BOOTSTRAP => SeriesKind::Bootstrap,
                sys::VMAFX_SERIES_AGGREGATE => SeriesKind::Aggregate,
                _ => SeriesKind::Other,
            };
            Some(Series {
                name,
                key,
                kind,
                frames: raw.end_frame.min(raw.first_frame.into())..raw.end_frame,
                aggregate: (!raw.aggregate.is_nan()).then_some(raw.aggregate),
                lower_is_better: raw.lower_is_better,
            })
        };
        Ok((0..).map_while(read).collect())
    }

    /// The values that a series has so far among `frames`, in order; `..` is all of them.
    pub fn scores(
        &self,
        input: usize,
        series: &str,
        frames: impl RangeBounds<u32>,
    ) -> Result<Vec<Score>> {
        const BATCH: usize = 1024;
        let name = c_string(series)?;
        let known = self.frames_of(input, &name)?;
        let (first, end) = ends_of(frames);
        let first = first.unwrap_or(0).max(known.start);
        let end = end.unwrap_or(u64::MAX).min(known.end);
        let (mut values, mut present) = ([0.0; BATCH], [false; BATCH]);
        let mut scores = Vec::new();
        for start in (first..end).step_by(BATCH) {
            let (start, count) = (start as u32, (end - start).min(BATCH as u64) as usize);
            // SAFETY: both arrays hold `count` entries.
            self.call(|raw, error| unsafe {
                let (input, name) = (input_number(input), name.as_ptr());
                let (values, present) = (values.as_mut_ptr(), present.as_mut_ptr());
                sys::vmafx_read_scores(raw, input, name, start, count, values, present, error)
            })?;
            let found = (0..count).filter(|&at| present[at]);
            scores.extend(found.map(|at| Score { frame: start + at as u32, value: values[at] }));
        }
        Ok(scores)
    }

    /// Pools a series. `..` takes whichever frames have a value. In any other range each must have
    /// one, unless subsampling drops it; an open end is the series' own.
    pub fn pool(
        &self,
        input: usize,
        series: &str,
        method: Pool,
        frames: impl RangeBounds<u32>,
    ) -> Result<f64> {
        let (name, method) = (c_string(series)?, c_string(method.to_string())?);
        let (first, last) = match ends_of(frames) {
            (None, None) => sys::VMAFX_ALL_FRAMES,
            (first, end) => {
                let known = self.frames_of(input, &name)?;
                let (first, end) = (first.unwrap_or(known.start), end.unwrap_or(known.end));
                if first >= end {
                    let message = format!("{series} has no value in frames {first}..{end}");
                    return Err(Error::new(ErrorKind::NoScore, message));
                }
                (first as u32, (end - 1) as u32)
            }
        };
        let mut value = 0.0;
        // SAFETY: the strings outlive the call.
        self.call(|raw, error| unsafe {
            let (input, name) = (input_number(input), name.as_ptr());
            sys::vmafx_pool(raw, input, name, method.as_ptr(), first, last, &mut value, error)
        })?;
        Ok(value)
    }

    /// What ran for an input, its warnings and its provenance, as JSON.
    pub fn receipt(&self, input: usize) -> Result<String> {
        let raw = self.raw()?;
        // SAFETY: on success the text is ours to free.
        unsafe {
            text::receive(|json, error| sys::vmafx_receipt(raw, input_number(input), json, error))
        }
    }

    fn frames_of(&self, input: usize, name: &CStr) -> Result<Range<u64>> {
        // SAFETY: nothing is read; the library only looks for the series, and says what is wrong.
        self.call(|raw, error| unsafe {
            let (values, present) = (ptr::null_mut(), ptr::null_mut());
            let (input, name) = (input_number(input), name.as_ptr());
            sys::vmafx_read_scores(raw, input, name, 0, 0, values, present, error)
        })?;
        let name = name.to_string_lossy();
        let all = self.series(input)?;
        let by_key = all.iter().find(|series| series.key == name);
        let found = by_key.or_else(|| all.iter().find(|series| series.name == name));
        Ok(found.map_or(0..0, |series| series.frames.clone()))
    }
}
