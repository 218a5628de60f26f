//! Pictures in the caller's memory.

use std::marker::PhantomData;
use std::os::raw::c_void;
use std::sync::Arc;
use std::{fmt, mem};

use crate::callbacks::Callbacks;
use crate::video::{Extent, Layout};
use crate::{sys, Error, Format, Result};

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u16 {}
}

/// `u8` or `u16`. Video deeper than 8 bits takes either: bytes are then pairs, in native order.
pub trait Sample: sealed::Sealed {}
impl Sample for u8 {}
impl Sample for u16 {}

/// One borrowed plane of a [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a> {
    // Not a slice, because a lent frame frees its planes while it still holds them.
    start: *const c_void,
    bytes: u64,
    stride_bytes: u64,
    element_bytes: u64,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: it stands for a shared slice of integers.
unsafe impl Send for Plane<'_> {}
// SAFETY: as above.
unsafe impl Sync for Plane<'_> {}

impl<'a> Plane<'a> {
    /// Rows begin `stride` elements of `samples` apart. The last needs no padding.
    pub fn new<S: Sample>(samples: &'a [S], stride: usize) -> Self {
        let element_bytes = mem::size_of::<S>() as u64;
        Self {
            start: samples.as_ptr().cast(),
            bytes: mem::size_of_val(samples) as u64,
            stride_bytes: (stride as u64).saturating_mul(element_bytes),
            element_bytes,
            borrow: PhantomData,
        }
    }

    /// The library cannot see where a plane ends.
    fn check(&self, number: usize, (width, rows): Extent, sample_bytes: u64) -> Result<()> {
        let refuse = |fault| Err(Error::usage(format!("plane {number} of a frame {fault}")));
        if self.element_bytes > sample_bytes {
            return refuse("is made of u16, but the video has 8 bits".into());
        }
        if isize::try_from(self.stride_bytes).is_err() {
            return refuse("has a stride that exceeds the address space".into());
        }
        let needed = rows.checked_sub(1).map_or(0, |before| {
            before.saturating_mul(self.stride_bytes).saturating_add(width * sample_bytes)
        });
        if self.bytes < needed {
            let bytes = self.bytes;
            return refuse(format!("has {bytes} bytes, but its {rows} rows need {needed}"));
        }
        Ok(())
    }
}

type Owner = Arc<dyn Send + Sync>;

/// A picture for [`Context::submit`](crate::Context::submit).
///
/// A frame that borrows its planes is yours again when `submit` returns: the library copies what it
/// needs for longer. A [lent](Frame::lend) one is read where it lies.
#[derive(Clone)]
#[must_use]
pub struct Frame<'a> {
    planes: [Option<Plane<'a>>; 3],
    semiplanar: bool,
    high_bits: bool,
    unscored: bool,
    owner: Option<Owner>,
}

impl<'a> Frame<'a> {
    fn of(planes: [Option<Plane<'a>>; 3]) -> Self {
        Self { planes, semiplanar: false, high_bits: false, unscored: false, owner: None }
    }

    /// Y', Cb and Cr; or G, B and R.
    pub fn planar(planes: [Plane<'a>; 3]) -> Self {
        Self::of(planes.map(Some))
    }

    /// For grey video, or where [no metric reads chroma](crate::Needs).
    pub fn luma(luma: Plane<'a>) -> Self {
        Self::of([Some(luma), None, None])
    }

    /// NV12, P010 and their kin: Cb and Cr in turn, and deep samples in the high bits.
    pub fn semiplanar(luma: Plane<'a>, chroma: Plane<'a>) -> Self {
        Self { semiplanar: true, ..Self::of([Some(luma), Some(chroma), None]) }
    }

    /// Three planes back to back without padding, as in raw and Y4M files.
    pub fn packed<S: Sample>(samples: &'a [S], format: Format) -> Self {
        let Layout { luma, chroma, sample_bytes } = format.stored();
        let elements = (sample_bytes / mem::size_of::<S>() as u64).max(1);
        let mut rest = samples;
        Self::planar([luma, chroma, chroma].map(|(width, rows)| {
            // What is too short is refused when it is submitted.
            let length = (width * elements).saturating_mul(rows).min(rest.len() as u64);
            let (plane, after) = rest.split_at(length as usize);
            rest = after;
            Plane::new(plane, (width * elements).try_into().unwrap_or(usize::MAX))
        }))
    }

    /// Deep samples lie in the high bits of their words.
    pub fn high_bits(self) -> Self {
        Self { high_bits: true, ..self }
    }

    /// A distorted frame that serves only as a [neighbour](crate::Needs) of others.
    pub fn unscored(self) -> Self {
        Self { unscored: true, ..self }
    }

    /// Without the loan, so that a refusal leaves nothing to undo.
    pub(crate) fn checked(&self, layout: Layout) -> Result<sys::VmafxFrame> {
        let mut raw = sys::VmafxFrame {
            semiplanar: self.semiplanar,
            high_bits: self.high_bits,
            unscored: self.unscored,
            ..Default::default()
        };
        let chroma = (layout.chroma.0 << u8::from(self.semiplanar), layout.chroma.1);
        for (number, extent) in [layout.luma, chroma, chroma].into_iter().enumerate() {
            if let Some(plane) = self.planes[number] {
                plane.check(number, extent, layout.sample_bytes)?;
                raw.data[number] = plane.start;
                raw.stride[number] = plane.stride_bytes as isize;
            }
        }
        Ok(raw)
    }

    /// Gives `raw` a share of the owner, which only the library's call of `release` ends.
    pub(crate) fn attach_loan(&self, raw: &mut sys::VmafxFrame, callbacks: &Arc<Callbacks>) {
        if let Some(owner) = self.owner.clone() {
            let loan = Loan { owner, callbacks: Arc::clone(callbacks) };
            raw.user = Box::into_raw(Box::new(loan)).cast();
            raw.release = Some(release);
        }
    }
}

impl Frame<'static> {
    /// A frame that owns its samples, so that the library need not copy them. `view` finds the
    /// planes in `owner`, which is dropped, on any thread, once the frame, its clones and the
    /// library are all done with it. Its `Drop` can return a buffer to a pool.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use vmafx::{Chroma, Context, Format, Frame, Plane};
    ///
    /// let mut context = Context::builder().threads(2).build()?;
    /// context.add_feature("motion")?;
    /// context.start(Format { width: 32, height: 32, depth: 10, chroma: Chroma::Grey }, None)?;
    ///
    /// let samples = Arc::new(vec![512u16; 32 * 32]);
    /// let frame = Frame::lend(samples.clone(), |owner| Frame::luma(Plane::new(owner, 32)));
    /// context.submit(0, &frame, [&frame])?;
    /// drop(frame);
    /// context.finish()?;
    /// assert_eq!(Arc::strong_count(&samples), 1);
    /// # Ok::<(), vmafx::Error>(())
    /// ```
    ///
    /// Borrowed memory cannot be lent, since a context that is forgotten would go on reading it.
    /// That holds for the owner,
    ///
    /// ```compile_fail,E0597
    /// # use vmafx::{Frame, Plane};
    /// let samples = vec![0u8; 64];
    /// let frame = Frame::lend(&samples, |owner| Frame::luma(Plane::new(owner, 8)));
    /// ```
    ///
    /// and for the planes:
    ///
    /// ```compile_fail,E0597
    /// # use vmafx::{Frame, Plane};
    /// let samples = vec![0u8; 64];
    /// let frame = Frame::lend((), |_| Frame::luma(Plane::new(&samples, 8)));
    /// ```
    pub fn lend<T: Send + Sync + 'static>(
        owner: T,
        view: impl for<'owner> FnOnce(&'owner T) -> Frame<'owner>,
    ) -> Self {
        let owner = Arc::new(owner);
        // SAFETY: the planes are static, or borrowed from one of the two owners. Those stay in
        // place, shared and alive for as long as the frame, out of which no plane can be taken.
        let mut frame = unsafe { mem::transmute::<Frame<'_>, Self>(view(&owner)) };
        frame.owner = Some(match frame.owner.take() {
            Some(inner) => Arc::new((inner, owner)),
            None => owner,
        });
        frame
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Frame").field("lent", &self.owner.is_some()).finish_non_exhaustive()
    }
}

struct Loan {
    owner: Owner,
    callbacks: Arc<Callbacks>,
}

/// # Safety
/// `user` comes from `attach_loan`, and is released once.
unsafe extern "C" fn release(user: *mut c_void) {
    // SAFETY: by the caller.
    let Loan { owner, callbacks } = *unsafe { Box::from_raw(user.cast::<Loan>()) };
    callbacks.isolate("dropping a lent frame", || drop(owner));
}
