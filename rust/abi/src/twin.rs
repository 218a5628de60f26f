//! The life of a metric's twin, as C drives it.

use std::os::raw::c_char;
use std::{array, slice};

use vmafx_twin::{
    Error, Format, Log, Needs, Outputs, Pair, Picture, Result, Runner, Setup, Start, Timeline,
};

use crate::failure::{catch, guard};
use crate::types::*;
use crate::views::{self, HostLog, HostPicture};

const WHOLE_RUN: i32 = -1;

/// A metric with one set of options, for one format. Many threads may use it at once.
pub struct VxRustTwin {
    runner: Box<dyn Runner>,
    format: Format,
    needs: Needs,
    outputs: Vec<String>,
    log: VxRustLog,
}

impl VxRustTwin {
    pub(crate) unsafe fn new(start: Start, setup: &VxRustSetup) -> Result<Self> {
        // SAFETY: the caller vouches for the set-up's arrays and strings.
        let (metric, options, outputs) = unsafe {
            let options = views::array(setup.options, setup.option_count).iter();
            let outputs = views::array(setup.outputs, setup.output_count).iter();
            let options: Vec<_> = options.map(|option| views::option(option)).collect();
            (views::name(setup.metric), options, outputs.map(|&n| views::name(n).into()).collect())
        };
        let format = views::format(&setup.format);
        let log = &HostLog { log: setup.log, input: WHOLE_RUN };
        let numbered = if setup.input_numbers.is_null() { 0 } else { setup.inputs };
        // SAFETY: as above.
        let input_numbers = unsafe { views::array(setup.input_numbers, numbered) };
        let runner = start(&Setup { metric, format, input_numbers, options: &options, log })?;
        let needs = runner.needs();
        assert!((needs.reference_history as usize) < VX_RUST_HISTORY, "too much history");
        Ok(Self { runner, format, needs, outputs, log: setup.log })
    }

    /// The host's scoring steps cannot fail, so a panic gives a warning, NaN and `None`.
    unsafe fn write<T>(
        &self,
        input: i32,
        values: *mut f64,
        work: impl FnOnce(&mut Outputs) -> T,
    ) -> Option<T> {
        // SAFETY: the caller vouches for one value for each output.
        let values = unsafe { slice::from_raw_parts_mut(values, self.outputs.len()) };
        let log = &HostLog { log: self.log, input };
        let result = catch(|| work(&mut Outputs { names: &self.outputs, values, log }));
        if let Err(message) = &result {
            values.fill(f64::NAN);
            log.warn("rust_panic", message);
        }
        result.ok()
    }
}

#[no_mangle]
pub unsafe extern "C" fn vx_rust_has_twin(metric: *const c_char) -> bool {
    // SAFETY: the caller vouches for the string.
    vmafx_metrics::find(unsafe { views::name(metric) }).is_some()
}

/// NULL if it fails.
#[no_mangle]
pub unsafe extern "C" fn vx_rust_open(
    setup: &VxRustSetup,
    needs: &mut VxRustNeeds,
    error: &mut VxRustError,
) -> Option<Box<VxRustTwin>> {
    let mut opened = None;
    guard(error, || {
        // SAFETY: the caller vouches for the set-up.
        let metric = unsafe { views::name(setup.metric) };
        let start = vmafx_metrics::find(metric)
            .ok_or_else(|| Error::Option(format!("{metric} has no Rust twin")))?;
        // SAFETY: likewise.
        let twin = unsafe { VxRustTwin::new(start, setup) }?;
        *needs = VxRustNeeds {
            reference_planes: twin.needs.reference as u32,
            distorted_planes: twin.needs.distorted as u32,
            reference_history: twin.needs.reference_history,
            frames_before: twin.needs.frames_before,
            frames_after: twin.needs.frames_after,
            every_frame: twin.needs.every_frame,
        };
        opened = Some(Box::new(twin));
        Ok(())
    });
    opened
}

/// Takes NULL too.
#[no_mangle]
pub extern "C" fn vx_rust_close(twin: Option<Box<VxRustTwin>>) {
    catch(|| drop(twin)).unwrap_or_default();
}

#[no_mangle]
pub unsafe extern "C" fn vx_rust_measure(
    twin: &VxRustTwin,
    pair: &VxRustPair,
    sums: &mut VxRustSums,
    error: &mut VxRustError,
) -> bool {
    guard(error, || {
        let view = |picture, planes| HostPicture { picture, format: &twin.format, planes };
        let pictures: [_; VX_RUST_HISTORY] =
            array::from_fn(|i| view(&pair.references[i], twin.needs.reference));
        let references: [&dyn Picture; VX_RUST_HISTORY] = array::from_fn(|i| &pictures[i] as _);
        sums.words = twin.runner.measure(&Pair {
            format: twin.format,
            frame: pair.frame,
            input: pair.input as usize,
            references: &references[..=twin.needs.reference_history as usize],
            distorted: &view(&pair.distorted, twin.needs.distorted),
        })?;
        Ok(())
    })
}

#[no_mangle]
pub unsafe extern "C" fn vx_rust_score(
    twin: &VxRustTwin,
    sums: &VxRustSums,
    input: i32,
    age: u32,
    values: *mut f64,
) {
    // SAFETY: the caller vouches for the values.
    unsafe { twin.write(input, values, |outputs| twin.runner.score(&sums.words, age, outputs)) };
}

/// False if it needs a later frame.
#[no_mangle]
pub unsafe extern "C" fn vx_rust_settle(
    twin: &VxRustTwin,
    timeline: &VxRustTimeline,
    values: *mut f64,
) -> bool {
    let &VxRustTimeline { frame, first, ended, .. } = timeline;
    // SAFETY: the caller vouches for the timeline and the values.
    unsafe {
        let timeline =
            Timeline { frame, first, ended, values: views::array(timeline.values, timeline.count) };
        let settled =
            twin.write(WHOLE_RUN, values, |outputs| twin.runner.settle(&timeline, outputs));
        settled.map_or(true, |result| result.is_ok())
    }
}

#[no_mangle]
pub unsafe extern "C" fn vx_rust_aggregate(
    twin: &VxRustTwin,
    totals: &VxRustTotals,
    input: i32,
    values: *mut f64,
) {
    let words = array::from_fn(|i| (u128::from(totals.high[i]) << 64) | u128::from(totals.low[i]));
    // SAFETY: the caller vouches for the values.
    unsafe {
        twin.write(input, values, |outputs| twin.runner.aggregate(&words, totals.frames, outputs))
    };
}
