use std::fmt;

use crate::{sys, text};

/// The result of every call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, for a program to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad argument, or a call out of order.
    Usage,
    /// An unknown model, extractor, option, back end or pooling method.
    Name,
    /// A bad option value, or requests that contradict each other.
    Option,
    /// A model cannot be read or is broken.
    Model,
    /// An input cannot be opened, or the inputs do not go together.
    Input,
    /// A frame is cut, damaged, out of range, or too small for a metric.
    Frame,
    /// The chosen back end cannot run, or failed.
    Backend,
    /// A file cannot be written.
    Output,
    /// The score asked for does not exist, or not yet.
    NoScore,
    /// Out of memory or threads.
    Memory,
    /// The progress callback stopped the run. The frames done so far have their scores.
    Cancelled,
    /// A callback panicked, or the owner of a lent frame did as it was dropped.
    Panic,
    /// A status of a library that is newer than this crate.
    Other,
}

/// A failure, which displays as the library's message.
///
/// ```
/// let error = vmafx::Context::new()?.add_feature("psrn").unwrap_err();
/// assert_eq!(error.kind(), vmafx::ErrorKind::Name);
/// assert!(error.to_string().contains("did you mean 'psnr'"));
/// # Ok::<(), vmafx::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Makes a call that takes a place for its error.
pub(crate) fn check(call: impl FnOnce(*mut sys::VmafxError) -> sys::VmafxStatus) -> Result<()> {
    let mut error = sys::VmafxError::default();
    let kind = match call(&mut error) {
        sys::VMAFX_OK => return Ok(()),
        sys::VMAFX_ERROR_USAGE => ErrorKind::Usage,
        sys::VMAFX_ERROR_NAME => ErrorKind::Name,
        sys::VMAFX_ERROR_OPTION => ErrorKind::Option,
        sys::VMAFX_ERROR_MODEL => ErrorKind::Model,
        sys::VMAFX_ERROR_INPUT => ErrorKind::Input,
        sys::VMAFX_ERROR_FRAME => ErrorKind::Frame,
        sys::VMAFX_ERROR_BACKEND => ErrorKind::Backend,
        sys::VMAFX_ERROR_OUTPUT => ErrorKind::Output,
        sys::VMAFX_ERROR_NO_SCORE => ErrorKind::NoScore,
        sys::VMAFX_ERROR_MEMORY => ErrorKind::Memory,
        sys::VMAFX_ERROR_CANCELLED => ErrorKind::Cancelled,
        _ => ErrorKind::Other,
    };
    // SAFETY: the message began as zeros, and the library ends what it writes.
    Err(Error::new(kind, unsafe { text::copy(error.message.as_ptr()) }))
}
