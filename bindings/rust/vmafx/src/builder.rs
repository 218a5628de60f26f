use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

use crate::callbacks::{announce, Callbacks};
use crate::error::check;
use crate::text::Strings;
use crate::{sys, Context, Message, Result};

/// The settings of a [`Context`]. The defaults are one input, no threads, and the CPU.
#[derive(Default)]
#[must_use]
pub struct Builder {
    inputs: usize,
    threads: u32,
    subsample: u32,
    memory: u64,
    backend: Option<String>,
    device: u32,
    feature_impl: Option<String>,
    callbacks: Callbacks,
}

impl Builder {
    /// How many distorted videos there are: up to 32 from frames, and more from files.
    pub fn inputs(self, inputs: usize) -> Self {
        Self { inputs, ..self }
    }

    /// The threads that score and decode. With 0, all work happens inside the calls.
    pub fn threads(self, threads: u32) -> Self {
        Self { threads, ..self }
    }

    /// Scores the frames whose index is a multiple of this. Submit every frame all the same.
    pub fn subsample(self, subsample: u32) -> Self {
        Self { subsample, ..self }
    }

    /// A cap in bytes on the frames and decoders held at once.
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// As the program's `--backend`: `auto`, or one such as `cpu` or `cuda`, which runs or fails.
    pub fn backend(self, name: &str) -> Self {
        Self { backend: Some(name.into()), ..self }
    }

    /// Which of the back end's devices.
    pub fn device(self, device: u32) -> Self {
        Self { device, ..self }
    }

    /// As the program's `--feature_impl`: `c`, or `rust` for a library that has the Rust twins.
    pub fn feature_impl(self, name: &str) -> Self {
        Self { feature_impl: Some(name.into()), ..self }
    }

    /// Hears each distinct warning once, on any thread. See [callbacks](crate#callbacks).
    pub fn on_warning(mut self, listener: impl FnMut(Message) + Send + 'static) -> Self {
        self.callbacks.on_warning = Some(Mutex::new(Box::new(listener)));
        self
    }

    /// The same for notes.
    pub fn on_note(mut self, listener: impl FnMut(Message) + Send + 'static) -> Self {
        self.callbacks.on_note = Some(Mutex::new(Box::new(listener)));
        self
    }

    /// Makes the context. That is cheap: threads and devices start when scoring does.
    pub fn build(self) -> Result<Context> {
        let callbacks = Arc::new(self.callbacks);
        let inputs = self.inputs.max(1);
        let mut strings = Strings::default();
        let config = sys::VmafxConfig {
            inputs: inputs.try_into().unwrap_or(u32::MAX),
            threads: self.threads,
            subsample: self.subsample,
            memory: self.memory,
            backend: strings.keep_or_null(&self.backend)?,
            device: self.device,
            feature_impl: strings.keep_or_null(&self.feature_impl)?,
            on_warning: Some(announce::<false>),
            on_note: Some(announce::<true>),
            user: Arc::as_ptr(&callbacks) as *mut _,
            ..Default::default()
        };
        let mut raw = ptr::null_mut();
        // SAFETY: the strings are copied, and the context keeps `callbacks` until it is destroyed.
        unsafe {
            check(|error| sys::vmafx_create(&mut raw, &config, error))?;
            Ok(Context::own(raw, inputs, callbacks))
        }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Builder").finish_non_exhaustive()
    }
}
