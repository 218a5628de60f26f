//! Scoring frames.

use std::{iter, ptr};

use crate::video::Layout;
use crate::{sys, Context, Error, Format, Frame, Result, Video};

/// What a run asks of whoever supplies its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// Which of the reference's planes are read.
    pub reference_planes: [bool; 3],
    /// Which planes of any distorted input are read.
    pub distorted_planes: [bool; 3],
    /// The [unscored](Frame::unscored) frames before a range that make it score as in the whole.
    pub frames_before: u32,
    /// The same after it.
    pub frames_after: u32,
    /// The most lent frames of one video that the library holds. A pool needs one more.
    pub frames_held: u32,
}

fn planes_of(bits: u32) -> [bool; 3] {
    [sys::VMAFX_PLANE_Y, sys::VMAFX_PLANE_CB, sys::VMAFX_PLANE_CR].map(|bit| bits & bit != 0)
}

fn pointer_to<T>(value: Option<&T>) -> *const T {
    value.map_or(ptr::null(), |value| value)
}

impl Context {
    /// Plans a run whose frames all have one format. Nothing can be added afterwards.
    /// `frame_count` only helps the back end `auto` to choose.
    pub fn start(&mut self, format: Format, frame_count: Option<u64>) -> Result<Needs> {
        let mut needs = sys::VmafxNeeds::default();
        // SAFETY: the format is copied.
        let outcome = self.call(|raw, error| unsafe {
            sys::vmafx_start(raw, &format.raw(), frame_count.unwrap_or(0), &mut needs, error)
        });
        self.started(outcome, needs, vec![Some(format.measured()); 1 + self.inputs])
    }

    /// The same for videos that differ or whose colour matters, as to the HDR models. Each pair is
    /// converted as files are. The reference may be `None` if no metric reads it.
    ///
    /// ```
    /// use vmafx::{Chroma, Colour, Context, Format, Frame, Video};
    ///
    /// let large = Format { width: 64, height: 48, depth: 10, chroma: Chroma::Yuv422 };
    /// let small = Format { width: 32, height: 24, depth: 8, chroma: Chroma::Yuv420 };
    /// let [master, encode] = [large, small].map(|form| Video::new(form).colour(Colour::BT709));
    ///
    /// let mut context = Context::new()?;
    /// context.add_feature("psnr=enable_mse=true")?;
    /// context.start_videos(&master, &[encode], None)?;
    /// let (deep, shallow) = (vec![400u16; 64 * 48 * 2], vec![100u8; 32 * 24 * 3 / 2]);
    /// context.submit(0, &Frame::packed(&deep, large), [&Frame::packed(&shallow, small)])?;
    /// context.finish()?;
    /// assert_eq!(context.scores(0, "mse_y", ..)?[0].value, 0.0);
    /// # Ok::<(), vmafx::Error>(())
    /// ```
    pub fn start_videos<'a>(
        &mut self,
        reference: impl Into<Option<&'a Video>>,
        distorted: &[Video],
        frame_count: Option<u64>,
    ) -> Result<Needs> {
        self.check_count(distorted.len(), "videos")?;
        let videos: Vec<_> =
            iter::once(reference.into()).chain(distorted.iter().map(Some)).collect();
        let raws: Vec<_> = videos.iter().map(|one| pointer_to(one.map(|one| &one.raw))).collect();
        let mut needs = sys::VmafxNeeds::default();
        let frame_count = frame_count.unwrap_or(0);
        // SAFETY: there is a video for each input, and they are copied.
        let outcome = self.call(|raw, error| unsafe {
            sys::vmafx_start_videos(
                raw,
                raws[0],
                raws[1..].as_ptr(),
                frame_count,
                &mut needs,
                error,
            )
        });
        let layouts = videos.iter().map(|one| one.map(|one| one.format.stored())).collect();
        self.started(outcome, needs, layouts)
    }

    fn started(
        &mut self,
        outcome: Result<()>,
        needs: sys::VmafxNeeds,
        layouts: Vec<Option<Layout>>,
    ) -> Result<Needs> {
        self.conclude(outcome, |context, ()| {
            context.layouts = layouts;
            Ok(Needs {
                reference_planes: planes_of(needs.reference_planes),
                distorted_planes: planes_of(needs.distorted_planes),
                frames_before: needs.frames_before,
                frames_after: needs.frames_after,
                frames_held: needs.frames_held,
            })
        })
    }

    /// Submits a reference frame, and one frame for each input. `None` stands for a reference that
    /// no metric reads, or an input that has not begun or has ended.
    ///
    /// Indices rise, by one if a metric reads neighbouring frames. The call blocks while the
    /// pipeline is full, and a failure on a worker surfaces in a later call.
    pub fn submit<'a>(
        &mut self,
        index: u32,
        reference: impl Into<Option<&'a Frame<'a>>>,
        distorted: impl IntoIterator<Item = impl Into<Option<&'a Frame<'a>>>>,
    ) -> Result<()> {
        let frames: Vec<_> =
            iter::once(reference.into()).chain(distorted.into_iter().map(Into::into)).collect();
        self.check_count(frames.len() - 1, "frames")?;
        let mut raws = vec![None; frames.len()];
        // Before the start there are no layouts: the library gets no frame, and says what is wrong.
        for ((raw, frame), layout) in raws.iter_mut().zip(&frames).zip(&self.layouts) {
            if let Some(frame) = frame {
                let unexpected = || Error::usage("the run was started without a reference");
                *raw = Some(frame.checked(layout.ok_or_else(unexpected)?)?);
            }
        }
        let outcome = self.call(|context, error| {
            for (raw, frame) in raws.iter_mut().zip(&frames) {
                if let (Some(raw), Some(frame)) = (raw, frame) {
                    frame.attach_loan(raw, &self.callbacks);
                }
            }
            let pointers: Vec<_> = raws.iter().map(|raw| pointer_to(raw.as_ref())).collect();
            // SAFETY: there is an entry for each input, and each plane covers its layout. Borrowed
            // planes are read only during the call, and lent ones until their release.
            unsafe { sys::vmafx_submit(context, index, pointers[0], pointers[1..].as_ptr(), error) }
        });
        self.conclude(outcome, |_, ()| Ok(()))
    }

    /// Waits until every score that the submitted frames determine can be read. Motion, and so
    /// VMAF, also needs the next frame.
    pub fn wait(&mut self) -> Result<()> {
        // SAFETY: it has no conditions.
        self.drive(|raw, error| unsafe { sys::vmafx_wait(raw, error) })
    }

    /// Ends the video: waits, writes the last scores and the [added logs](Context::add_log), and
    /// releases all frames even if it fails.
    pub fn finish(&mut self) -> Result<()> {
        // SAFETY: it has no conditions.
        let outcome = self.call(|raw, error| unsafe { sys::vmafx_finish(raw, error) });
        self.conclude(outcome, |context, ()| context.write_added_logs())
    }
}
