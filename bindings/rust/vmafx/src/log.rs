//! The program's logs, tables and reports.

use std::path::{Path, PathBuf};
use std::ptr;

use crate::error::check;
use crate::scores::input_number;
use crate::text::Strings;
use crate::{sys, Context, Error, Pool, Result};

/// The first five hold one input's frames, and the others sum up all inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// libvmaf's XML.
    Xml,
    /// libvmaf's JSON.
    Json,
    /// libvmaf's CSV.
    Csv,
    /// libvmaf's subtitles.
    Sub,
    /// A line as each frame is scored, so only for [`Context::add_log`].
    Ndjson,
    /// A table for people.
    Table,
    /// The table as CSV.
    TableCsv,
    /// The table as JSON.
    TableJson,
    /// One page with charts. [`Context::write_log`] adds the worst frames of files.
    Html,
}

/// A file to write.
#[derive(Clone, Debug)]
#[must_use]
pub struct Log {
    path: PathBuf,
    format: LogFormat,
    input: usize,
    precision: u32,
    pools: Vec<String>,
}

impl Log {
    /// `-` is standard output.
    pub fn new(path: impl AsRef<Path>, format: LogFormat) -> Self {
        Self { path: path.as_ref().into(), format, input: 0, precision: 0, pools: Vec::new() }
    }

    /// Whose frames it holds; the default is input 0.
    pub fn input(self, input: usize) -> Self {
        Self { input, ..self }
    }

    /// Significant digits, of which 17 keep every bit. The default is libvmaf's six decimals.
    pub fn precision(self, precision: u32) -> Self {
        Self { precision, ..self }
    }

    /// Adds a pooling method to the usual ones.
    pub fn pool(mut self, method: Pool) -> Self {
        self.pools.push(method.to_string());
        self
    }

    /// # Safety
    /// The result goes before the context does, and before `files` and what that points at.
    unsafe fn open(&self, context: &Context, files: *const sys::VmafxFiles) -> Result<OpenLog> {
        let mut log = OpenLog { raw: ptr::null_mut(), strings: Strings::default() };
        let config = sys::VmafxLogConfig {
            path: log.strings.keep_path(&self.path)?,
            format: match self.format {
                LogFormat::Xml => sys::VMAFX_LOG_XML,
                LogFormat::Json => sys::VMAFX_LOG_JSON,
                LogFormat::Csv => sys::VMAFX_LOG_CSV,
                LogFormat::Sub => sys::VMAFX_LOG_SUB,
                LogFormat::Ndjson => sys::VMAFX_LOG_NDJSON,
                LogFormat::Table => sys::VMAFX_LOG_TABLE,
                LogFormat::TableCsv => sys::VMAFX_LOG_TABLE_CSV,
                LogFormat::TableJson => sys::VMAFX_LOG_TABLE_JSON,
                LogFormat::Html => sys::VMAFX_LOG_HTML,
            },
            input: input_number(self.input),
            precision: self.precision,
            pool: log.strings.keep(self.pools.join(","))?,
            full_table: !self.pools.is_empty(), // a short table would leave them out
            files,
            ..Default::default()
        };
        let raw = context.raw()?;
        // SAFETY: the log keeps the strings, and the caller the rest.
        check(|error| unsafe { sys::vmafx_log_open(&mut log.raw, raw, &config, error) })?;
        Ok(log)
    }
}

pub(crate) struct OpenLog {
    raw: *mut sys::VmafxLog,
    strings: Strings,
}

impl OpenLog {
    fn write(self) -> Result<()> {
        // SAFETY: it is open, and its context is alive.
        check(|error| unsafe { sys::vmafx_log_write(self.raw, error) })
    }
}

impl Drop for OpenLog {
    fn drop(&mut self) {
        // SAFETY: it is null, or its context is alive.
        unsafe { sys::vmafx_log_destroy(self.raw) }
    }
}

impl Context {
    /// Opens a log before scoring, so that a bad path fails early and NDJSON grows frame by frame.
    /// It is completed when [`finish`](Self::finish) or [`score_files`](Self::score_files) succeeds.
    pub fn add_log(&mut self, log: &Log) -> Result<()> {
        // SAFETY: the context drops its logs first.
        let open = unsafe { log.open(self, ptr::null()) }?;
        let too_late = || Error::usage("scoring has finished: write the log with write_log");
        self.logs.as_mut().ok_or_else(too_late)?.push(open);
        Ok(())
    }

    /// Writes the scores as they stand. A file appears whole or not at all.
    pub fn write_log(&mut self, log: &Log) -> Result<()> {
        // SAFETY: writing consumes the log, within the life of the files.
        let write = |files| unsafe { log.open(self, files) }?.write();
        let outcome = match &self.scored_files {
            Some(files) => files.with_raw(|raw| write(&raw)),
            None => write(ptr::null()),
        };
        self.conclude(outcome, |_, ()| Ok(()))
    }

    /// One that fails does not keep the others from being written.
    pub(crate) fn write_added_logs(&mut self) -> Result<()> {
        let outcomes: Vec<_> = self.logs.take().into_iter().flatten().map(OpenLog::write).collect();
        outcomes.into_iter().collect()
    }
}
