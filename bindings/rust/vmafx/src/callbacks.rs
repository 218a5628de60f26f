//! The user's code, as the library calls it.

use std::any::Any;
use std::cell::Cell;
use std::os::raw::{c_char, c_int, c_void};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem};

use crate::{text, Error, ErrorKind, Result};

/// A warning that a score may mislead, or a note on what was done or assumed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The input that it concerns; None for the whole run.
    pub input: Option<usize>,
    /// A stable name, such as `size` or `model_fit`.
    pub code: String,
    /// For people.
    pub text: String,
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}]: {}", self.code, self.text)
    }
}

pub(crate) type Listener = Mutex<Box<dyn FnMut(Message) + Send>>;

/// What a context shares with the library's threads.
#[derive(Default)]
pub(crate) struct Callbacks {
    pub on_warning: Option<Listener>,
    pub on_note: Option<Listener>,
    /// The first one that has not been reported.
    panic: Mutex<Option<String>>,
}

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Whether the library is below us on this thread's stack, where it may hold locks.
pub(crate) fn is_in_callback() -> bool {
    IN_CALLBACK.with(Cell::get)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn words_of(payload: Box<dyn Any + Send>) -> String {
    if let Some(text) = payload.downcast_ref::<&str>() {
        return (*text).into();
    }
    payload.downcast().map(|text| *text).unwrap_or_else(|other| {
        mem::forget(other); // its destructor could panic again
        "no message".into()
    })
}

impl Callbacks {
    /// None if `work` panics.
    pub fn catch<T>(&self, what: &str, work: impl FnOnce() -> T) -> Option<T> {
        let keep = |payload| {
            let message = format!("{what} panicked: {}", words_of(payload));
            lock(&self.panic).get_or_insert(message);
        };
        catch_unwind(AssertUnwindSafe(work)).map_err(keep).ok()
    }

    /// For work that must not reach a context, though it might own one.
    pub fn isolate(&self, what: &str, work: impl FnOnce()) {
        let before = IN_CALLBACK.with(|flag| flag.replace(true));
        self.catch(what, work);
        IN_CALLBACK.with(|flag| flag.set(before));
    }

    pub fn has_panicked(&self) -> bool {
        lock(&self.panic).is_some()
    }

    pub fn report_panic(&self) -> Result<()> {
        lock(&self.panic).take().map_or(Ok(()), |text| Err(Error::new(ErrorKind::Panic, text)))
    }
}

/// # Safety
/// `user` is a live `Callbacks`, and the others are C strings.
pub(crate) unsafe extern "C" fn announce<const IS_NOTE: bool>(
    user: *mut c_void,
    input: c_int,
    code: *const c_char,
    message: *const c_char,
) {
    // SAFETY: by the caller.
    let (callbacks, code, text) =
        unsafe { (&*user.cast::<Callbacks>(), text::copy(code), text::copy(message)) };
    let (what, listener) = match IS_NOTE {
        true => ("the callback for notes", &callbacks.on_note),
        false => ("the callback for warnings", &callbacks.on_warning),
    };
    if let Some(listener) = listener {
        let message = Message { input: input.try_into().ok(), code, text };
        callbacks.isolate(what, || lock(listener)(message));
    }
}
