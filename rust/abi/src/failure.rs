//! Turns errors and panics into statuses.

use std::os::raw::c_char;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use vmafx_twin::{Error, Result};

use crate::{VxRustError, VxRustStatus};

/// The message of a panic, if there is one. State that a panic leaves half changed is only scratch.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    // The library never prints. It has its own copy of Rust's run time, so no one else's hook is lost.
    static QUIET: Once = Once::new();
    if !cfg!(test) {
        QUIET.call_once(|| panic::set_hook(Box::new(|_| {})));
    }
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        format!("a bug in vmafx: the Rust code panicked: {}", text.unwrap_or("no message"))
    })
}

/// Whether the work succeeded; if not, `error` says why.
pub fn guard(error: &mut VxRustError, work: impl FnOnce() -> Result<()>) -> bool {
    let (status, message) = match catch(work) {
        Ok(Ok(())) => return true,
        Ok(Err(Error::Option(message))) => (VxRustStatus::Option, message),
        Ok(Err(Error::Frame(message))) => (VxRustStatus::Frame, message),
        Ok(Err(Error::Output(message))) => (VxRustStatus::Output, message),
        Ok(Err(Error::Memory)) => (VxRustStatus::Memory, String::new()),
        Err(message) => (VxRustStatus::Panic, message),
    };
    let room = error.message.len() - 1;
    let length = (0..=room.min(message.len())).rfind(|&i| message.is_char_boundary(i));
    error.status = status;
    error.message.fill(0);
    for (out, byte) in error.message.iter_mut().zip(message.bytes().take(length.unwrap_or(0))) {
        *out = byte as c_char;
    }
    false
}
