//! A context's life, and its requests.

use std::ffi::{CStr, CString};
use std::sync::Arc;
use std::{fmt, mem, ptr};

use crate::callbacks::{is_in_callback, Callbacks};
use crate::error::check;
use crate::log::OpenLog;
use crate::text::c_string;
use crate::video::Layout;
use crate::{sys, Builder, Error, Files, Result};

/// Scores one reference against its distorted inputs, once, and holds their scores.
///
/// It can move between threads. Dropping it abandons unfinished work and releases every frame.
pub struct Context {
    raw: *mut sys::VmafxContext,
    pub(crate) inputs: usize,
    pub(crate) callbacks: Arc<Callbacks>,
    model_series: Vec<CString>,
    /// The reference's, then each input's; empty until frames can be submitted.
    pub(crate) layouts: Vec<Option<Layout>>,
    pub(crate) scored_files: Option<Files>,
    /// Those that wait for the run's end; None after it.
    pub(crate) logs: Option<Vec<OpenLog>>,
}

// SAFETY: any one thread at a time may drive a context and its logs.
unsafe impl Send for Context {}

/// A parsed model or feature.
struct Request(*mut sys::VmafxRequest);

impl Drop for Request {
    fn drop(&mut self) {
        // SAFETY: it is null or the library's block.
        unsafe { sys::vmafx_free(self.0.cast()) }
    }
}

struct Model(*mut sys::VmafxModel);

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: it is null or a model, of which contexts keep their own copies.
        unsafe { sys::vmafx_model_destroy(self.0) }
    }
}

impl Context {
    /// A context for one input, without threads.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// For other settings.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Adds a model as the program's `--model` does, and gives the name of its series.
    ///
    /// ```
    /// let mut context = vmafx::Context::new()?;
    /// assert_eq!(context.add_model("vmaf_v0.6.1")?, "vmaf");
    /// assert_eq!(context.add_model("vmaf_v0.6.1:name=phone:enable_transform")?, "phone");
    /// assert_eq!(context.add_model("vmaf_v0.6.1neg")?, "vmaf_v0.6.1neg");
    /// # Ok::<(), vmafx::Error>(())
    /// ```
    pub fn add_model(&mut self, text: &str) -> Result<String> {
        let text = c_string(text)?;
        let taken: Vec<_> = self.model_series.iter().map(|name| name.as_ptr()).collect();
        let mut request = Request(ptr::null_mut());
        let mut model = Model(ptr::null_mut());
        // SAFETY: each call gets what the one before made, and a model's request has a series.
        let series = unsafe {
            check(|error| {
                sys::vmafx_parse_model(
                    &mut request.0,
                    text.as_ptr(),
                    taken.as_ptr(),
                    taken.len(),
                    error,
                )
            })?;
            check(|error| sys::vmafx_model_load_request(&mut model.0, request.0, error))?;
            CStr::from_ptr((*request.0).series).to_owned()
        };
        self.add_loaded(&model, series)
    }

    /// Adds what the program scores without `--model`, as the series `vmaf`: `vmaf_v0.6.1`, or its
    /// form for the [option](Files::option) `display`.
    pub fn add_default_model(&mut self) -> Result<String> {
        let config = sys::VmafxModelConfig::default();
        let mut model = Model(ptr::null_mut());
        // SAFETY: the config points at nothing.
        check(|error| unsafe { sys::vmafx_model_load(&mut model.0, &config, error) })?;
        self.add_loaded(&model, c_string("vmaf")?)
    }

    fn add_loaded(&mut self, model: &Model, series: CString) -> Result<String> {
        let name = series.to_string_lossy().into_owned();
        // SAFETY: both are alive.
        let outcome = self.call(|raw, error| unsafe {
            sys::vmafx_add_model(raw, model.0, sys::VMAFX_PREDICT_ALL, error)
        });
        self.conclude(outcome.map(|()| series), |context, series| {
            context.model_series.push(series);
            Ok(name)
        })
    }

    /// Adds a metric as the program's `--feature` does: `psnr`, or `cambi=full_ref=true:topk=0.5`.
    pub fn add_feature(&mut self, text: &str) -> Result<()> {
        let text = c_string(text)?;
        let mut request = Request(ptr::null_mut());
        // SAFETY: the request is read only if it was made, and outlives the call that copies it.
        unsafe {
            check(|error| sys::vmafx_parse_feature(&mut request.0, text.as_ptr(), error))?;
            let sys::VmafxRequest { subject, items, item_count, .. } = *request.0;
            self.drive(|raw, error| sys::vmafx_add_feature(raw, subject, items, item_count, error))
        }
    }

    /// # Safety
    /// `raw` is a new context with so many inputs, whose `user` is `callbacks`.
    pub(crate) unsafe fn own(
        raw: *mut sys::VmafxContext,
        inputs: usize,
        callbacks: Arc<Callbacks>,
    ) -> Self {
        Self {
            raw,
            inputs,
            callbacks,
            model_series: Vec::new(),
            layouts: Vec::new(),
            scored_files: None,
            logs: Some(Vec::new()),
        }
    }

    /// The only way to the library's context.
    pub(crate) fn raw(&self) -> Result<*mut sys::VmafxContext> {
        if is_in_callback() {
            return Err(Error::usage("a context cannot be used from within a callback"));
        }
        Ok(self.raw)
    }

    pub(crate) fn call(
        &self,
        call: impl FnOnce(*mut sys::VmafxContext, *mut sys::VmafxError) -> sys::VmafxStatus,
    ) -> Result<()> {
        let raw = self.raw()?;
        check(|error| call(raw, error))
    }

    /// A call that may run callbacks, and of which we need to keep nothing.
    pub(crate) fn drive(
        &mut self,
        call: impl FnOnce(*mut sys::VmafxContext, *mut sys::VmafxError) -> sys::VmafxStatus,
    ) -> Result<()> {
        let outcome = self.call(call);
        self.conclude(outcome, |_, ()| Ok(()))
    }

    /// Follows up a call's success even if a callback panicked, so that we stay in step with the
    /// library. The panic is then reported in place of the result, which it may have caused.
    pub(crate) fn conclude<T, U>(
        &mut self,
        outcome: Result<T>,
        follow_up: impl FnOnce(&mut Self, T) -> Result<U>,
    ) -> Result<U> {
        let result = outcome.and_then(|value| follow_up(self, value));
        self.callbacks.report_panic().and(result)
    }

    pub(crate) fn check_count(&self, count: usize, what: &str) -> Result<()> {
        if count != self.inputs {
            let inputs = self.inputs;
            return Err(Error::usage(format!(
                "the number of distorted {what} is {count}, but the context was built for {inputs}"
            )));
        }
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let logs = self.logs.take();
        if let Ok(raw) = self.raw() {
            drop(logs);
            // SAFETY: its logs are gone, and `callbacks` outlives its threads.
            unsafe { sys::vmafx_destroy(raw) }
        } else {
            // A worker would wait for itself. The context lives on, with all that it points at.
            mem::forget((logs, Arc::clone(&self.callbacks)));
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Context").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
