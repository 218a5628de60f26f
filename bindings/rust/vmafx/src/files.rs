//! Scoring files.

use std::ops::{ControlFlow, RangeBounds};
use std::os::raw::c_void;
use std::path::{Path, PathBuf};

use crate::callbacks::Callbacks;
use crate::scores::ends_of;
use crate::text::Strings;
use crate::{sys, Context, Error, Format, Result};

/// A video or an image: whatever the program's `-r` and `-d` take. Any path converts into one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Input {
    path: PathBuf,
    label: Option<String>,
    skip_frames: u32,
    stream: Option<u16>,
}

impl Input {
    /// `-` is standard input.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().into(), label: None, skip_frames: 0, stream: None }
    }

    /// Its name in tables and reports.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Drops frames before numbering starts.
    pub fn skip_frames(self, skip_frames: u32) -> Self {
        Self { skip_frames, ..self }
    }

    /// Which of the file's video streams, from 0.
    pub fn stream(self, stream: u16) -> Self {
        Self { stream: Some(stream), ..self }
    }

    fn raw(&self, strings: &mut Strings) -> Result<sys::VmafxInput> {
        Ok(sys::VmafxInput {
            path: strings.keep_path(&self.path)?,
            label: strings.keep_or_null(&self.label)?,
            skip_frames: self.skip_frames,
            stream: self.stream.map_or(0, |stream| u32::from(stream) + 1),
            ..Default::default()
        })
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::new(path)
    }
}

/// What [`Context::score_files`] reads, and how.
#[derive(Clone, Debug)]
#[must_use]
pub struct Files {
    reference: Option<Input>,
    distorted: Vec<Input>,
    options: Vec<(String, String)>,
    scale: Option<String>,
    align: Option<String>,
    decoder: Option<String>,
    raw_format: Option<Format>,
    frames: (Option<u64>, Option<u64>),
    frame_limit: u32,
    plain_files: bool,
}

impl Files {
    /// A reference, and a file for each of the context's inputs.
    pub fn new(
        reference: impl Into<Input>,
        distorted: impl IntoIterator<Item = impl Into<Input>>,
    ) -> Self {
        Self { reference: Some(reference.into()), ..Self::without_reference(distorted) }
    }

    /// For metrics that read only the distorted video, such as `cambi`.
    pub fn without_reference(distorted: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        Self {
            reference: None,
            distorted: distorted.into_iter().map(Into::into).collect(),
            options: Vec::new(),
            scale: None,
            align: None,
            decoder: None,
            raw_format: None,
            frames: (None, None),
            frame_limit: 0,
            plain_files: false,
        }
    }

    /// A flag of the program without its dashes, such as `("match", "true")` or `("crop", "auto")`:
    /// `scale`, `align`, `decoder`, and those that [`Topic::Options`](crate::Topic) lists.
    pub fn option(mut self, name: &str, value: &str) -> Self {
        match name {
            "scale" => self.scale = Some(value.into()),
            "align" => self.align = Some(value.into()),
            "decoder" => self.decoder = Some(value.into()),
            _ => self.options.push((name.into(), value.into())),
        }
        self
    }

    /// The format of inputs that are neither Y4M nor in a container.
    pub fn raw_format(self, format: Format) -> Self {
        Self { raw_format: Some(format), ..self }
    }

    /// Scores only these frames, exactly as in the whole run.
    pub fn frames(self, frames: impl RangeBounds<u32>) -> Self {
        Self { frames: ends_of(frames), ..self }
    }

    /// Ends the videos after so many frames; 0 is no limit.
    pub fn frame_limit(self, frame_limit: u32) -> Self {
        Self { frame_limit, ..self }
    }

    /// Refuses filters, playlists, image sequences and URLs, so that only the named files open.
    pub fn plain_files(self) -> Self {
        Self { plain_files: true, ..self }
    }

    /// The structure, and all that it points at, lasts while `work` runs.
    pub(crate) fn with_raw<T>(&self, work: impl FnOnce(sys::VmafxFiles) -> Result<T>) -> Result<T> {
        let (first, end) = (self.frames.0.unwrap_or(0), self.frames.1);
        let empty = || Error::usage("the range of frames is empty");
        if end == Some(0) {
            return Err(empty()); // to the library, 0 means no end
        }
        let mut strings = Strings::default();
        let reference = self.reference.as_ref().map(|one| one.raw(&mut strings)).transpose()?;
        let distorted: Vec<_> =
            self.distorted.iter().map(|one| one.raw(&mut strings)).collect::<Result<_>>()?;
        let pointers: Vec<_> = distorted.iter().map(|one| one as *const _).collect();
        let mut options = Vec::new();
        for (name, value) in &self.options {
            options
                .push(sys::VmafxOption { name: strings.keep(name)?, value: strings.keep(value)? });
        }
        work(sys::VmafxFiles {
            reference_input: reference.as_ref().map_or(std::ptr::null(), |one| one),
            distorted_inputs: pointers.as_ptr(),
            options: options.as_ptr(),
            option_count: options.len(),
            spelling: sys::VMAFX_SPELL_KEYWORD,
            scale: strings.keep_or_null(&self.scale)?,
            align: strings.keep_or_null(&self.align)?,
            decoder: strings.keep_or_null(&self.decoder)?,
            raw_format: self.raw_format.map(Format::raw).unwrap_or_default(),
            first_frame: first.try_into().map_err(|_| empty())?,
            end_frame: end.and_then(|end| end.try_into().ok()).unwrap_or(0),
            frame_limit: self.frame_limit,
            plain_files: self.plain_files,
            ..Default::default()
        })
    }
}

/// How far a run on files has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Frames scored.
    pub done: u64,
    /// Frames in all, if that is known.
    pub total: Option<u64>,
}

struct Watcher<'a> {
    on_progress: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    callbacks: &'a Callbacks,
}

/// # Safety
/// `user` is a `Watcher` of this thread.
unsafe extern "C" fn go_on(user: *mut c_void, done: u64, total: u64) -> bool {
    // SAFETY: by the caller.
    let Watcher { on_progress, callbacks } = unsafe { &mut *user.cast::<Watcher>() };
    let progress = Progress { done, total: (total != 0).then_some(total) };
    !callbacks.has_panicked()
        && callbacks.catch("the callback for progress", || on_progress(progress))
            == Some(ControlFlow::Continue(()))
}

impl Context {
    /// Reads, converts, checks and scores files as the program does. It starts and finishes the
    /// run, and writes the [added logs](Context::add_log).
    ///
    /// ```
    /// use vmafx::{Context, Files, Log, LogFormat, Pool};
    /// # let folder = std::env::temp_dir().join(format!("vmafx-example-{}", std::process::id()));
    /// # std::fs::create_dir_all(&folder)?;
    /// # std::env::set_current_dir(&folder)?;
    /// # for (name, side) in [("master.y4m", 96), ("high.y4m", 64), ("low.y4m", 32)] {
    /// #     let header = format!("YUV4MPEG2 W{side} H{side} F25:1 C444\nFRAME\n");
    /// #     std::fs::write(name, header + &"a".repeat(side * side * 3))?;
    /// # }
    ///
    /// let rungs = ["high.y4m", "low.y4m"];
    /// let mut context = Context::builder()
    ///     .inputs(rungs.len())
    ///     .on_warning(|warning| eprintln!("warning {warning}"))
    ///     .build()?;
    /// let vmaf = context.add_model("vmaf_v0.6.1neg")?;
    /// context.score_files(&Files::new("master.y4m", rungs).option("scale", "lanczos"))?;
    ///
    /// for (input, rung) in rungs.iter().enumerate() {
    ///     println!("{rung}: {:.2}", context.pool(input, &vmaf, Pool::Percentile(5.0), ..)?);
    /// }
    /// context.write_log(&Log::new("ladder.csv", LogFormat::TableCsv))?;
    /// # assert!(std::fs::read_to_string("ladder.csv")?.contains("low.y4m"));
    /// # std::env::set_current_dir("..")?;
    /// # std::fs::remove_dir_all(folder)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn score_files(&mut self, files: &Files) -> Result<()> {
        self.score_files_with_progress(files, |_| ControlFlow::Continue(()))
    }

    /// The same, with a call on this thread for each frame, and now and then while waiting for one.
    /// `Break` ends the run with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn score_files_with_progress(
        &mut self,
        files: &Files,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<()> {
        self.check_count(files.distorted.len(), "files")?;
        let mut watcher = Watcher { on_progress: &mut on_progress, callbacks: &self.callbacks };
        let outcome = files.with_raw(|mut raw| {
            raw.on_progress = Some(go_on);
            raw.user = (&mut watcher as *mut Watcher).cast();
            // SAFETY: there is a file for each input, and nothing is kept beyond the call.
            self.call(|context, error| unsafe { sys::vmafx_score_files(context, &raw, error) })
        });
        self.conclude(outcome, |context, ()| {
            context.scored_files = Some(files.clone());
            context.write_added_logs()
        })
    }
}
