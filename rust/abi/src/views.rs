//! Safe views of the host's memory.

use std::ffi::{CStr, CString, OsStr};
use std::os::raw::c_char;
use std::os::unix::ffi::OsStrExt;
use std::slice;

use vmafx_twin::{Format, Log, Picture, Planes, Size, Value};

use crate::{VxRustFormat, VxRustLog, VxRustOption, VxRustPicture};

/// An empty array may be NULL.
pub unsafe fn array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller vouches for `count` elements.
    unsafe { slice::from_raw_parts(first, count) }
}

unsafe fn text<'a>(string: *const c_char) -> Option<&'a OsStr> {
    // SAFETY: the caller vouches for a string or NULL.
    (!string.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(string) }.to_bytes()))
}

pub unsafe fn name<'a>(string: *const c_char) -> &'a str {
    // SAFETY: as for `text`.
    unsafe { text(string) }.and_then(OsStr::to_str).unwrap_or_default()
}

pub unsafe fn option(option: &VxRustOption) -> (&str, Value<'_>) {
    // SAFETY: the caller vouches for the option's strings.
    let (name, text) = unsafe { (name(option.name), text(option.text)) };
    (name, if option.is_text { Value::Text(text) } else { Value::Number(option.number) })
}

pub fn format(format: &VxRustFormat) -> Format {
    let halvings = (format.half_width_chroma.into(), format.half_height_chroma.into());
    Format {
        luma: Size::new(format.width[0], format.height[0]),
        chroma: Size::new(format.width[1], format.height[1]),
        subsampling: format.has_chroma.then_some(halvings),
        depth: format.depth,
    }
}

pub struct HostLog {
    pub log: VxRustLog,
    pub input: i32,
}

impl Log for HostLog {
    fn warn(&self, code: &str, message: &str) {
        let [code, message] = [code, message].map(|text| CString::new(text).unwrap_or_default());
        // SAFETY: the log outlives the twin, and takes calls from any thread.
        unsafe { (self.log.warn)(self.log.user, self.input, code.as_ptr(), message.as_ptr()) }
    }
}

/// The host vouches for the rows of `planes` in `format`, and for no byte between them.
pub struct HostPicture<'a> {
    pub picture: &'a VxRustPicture,
    pub format: &'a Format,
    pub planes: Planes,
}

impl Picture for HostPicture<'_> {
    fn row(&self, plane: usize, y: usize) -> &[u8] {
        let (data, size) = (self.picture.data[plane], self.format.size(plane));
        assert!(self.planes.contains(plane) && !data.is_null(), "plane {plane} was not asked for");
        assert!(y < size.height, "row {y} is outside the picture");
        let start = data.wrapping_offset(y as isize * self.picture.stride[plane]);
        // SAFETY: the checks above keep to the rows that the host vouches for.
        unsafe { array(start, size.width << usize::from(self.format.depth > 8)) }
    }
}
