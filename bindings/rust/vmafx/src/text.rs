//! Strings on their way to the library and back.

use std::ffi::{CStr, CString};
use std::os::raw::c_char;
use std::path::Path;
use std::ptr;

use crate::error::check;
use crate::{sys, Error, Result};

pub(crate) fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    let text = text.as_ref();
    CString::new(text)
        .map_err(|_| Error::usage(format!("{:?} has a NUL in it", String::from_utf8_lossy(text))))
}

/// Keeps strings alive, and in place, for the structures that point at them.
#[derive(Default)]
pub(crate) struct Strings(Vec<Vec<u8>>);

impl Strings {
    pub fn keep(&mut self, text: impl AsRef<[u8]>) -> Result<*const c_char> {
        let bytes = c_string(text)?.into_bytes_with_nul();
        let pointer = bytes.as_ptr().cast();
        self.0.push(bytes);
        Ok(pointer)
    }

    pub fn keep_or_null(&mut self, text: &Option<String>) -> Result<*const c_char> {
        text.as_ref().map_or(Ok(ptr::null()), |text| self.keep(text))
    }

    #[cfg(unix)]
    pub fn keep_path(&mut self, path: &Path) -> Result<*const c_char> {
        self.keep(std::os::unix::ffi::OsStrExt::as_bytes(path.as_os_str()))
    }

    #[cfg(not(unix))]
    pub fn keep_path(&mut self, path: &Path) -> Result<*const c_char> {
        self.keep(path.to_str().ok_or_else(|| Error::usage(format!("{path:?} is not Unicode")))?)
    }
}

/// # Safety
/// `text` is a C string.
pub(crate) unsafe fn copy(text: *const c_char) -> String {
    // SAFETY: by the caller.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// # Safety
/// A `call` that succeeds stores a C string for `vmafx_free`.
pub(crate) unsafe fn receive(
    call: impl FnOnce(*mut *mut c_char, *mut sys::VmafxError) -> sys::VmafxStatus,
) -> Result<String> {
    let mut text = ptr::null_mut();
    check(|error| call(&mut text, error))?;
    // SAFETY: by the caller.
    unsafe {
        let copied = copy(text);
        sys::vmafx_free(text.cast());
        Ok(copied)
    }
}
