//! What frames are like.

use crate::sys;

/// How chroma is subsampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chroma {
    /// Half the width and half the height.
    Yuv420,
    /// Half the width.
    Yuv422,
    /// The full size.
    Yuv444,
    /// No chroma.
    Grey,
    /// A quarter of the width: only in a [`Video`], at 8 bits.
    Yuv411,
}

/// The size and the samples of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// Of luma.
    pub width: u32,
    /// Of luma.
    pub height: u32,
    /// From 8 to 16 bits.
    pub depth: u32,
    /// The subsampling.
    pub chroma: Chroma,
}

/// The samples in a row, and the rows.
pub(crate) type Extent = (u64, u64);

/// The planes that the library may read.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub luma: Extent,
    pub chroma: Extent,
    pub sample_bytes: u64,
}

impl Format {
    pub(crate) fn raw(self) -> sys::VmafxFormat {
        let chroma = match self.chroma {
            Chroma::Yuv420 => sys::VMAFX_CHROMA_420,
            Chroma::Yuv422 => sys::VMAFX_CHROMA_422,
            Chroma::Yuv444 => sys::VMAFX_CHROMA_444,
            Chroma::Grey => sys::VMAFX_CHROMA_400,
            Chroma::Yuv411 => sys::VMAFX_CHROMA_411,
        };
        sys::VmafxFormat { width: self.width, height: self.height, depth: self.depth, chroma }
    }

    /// With chroma rounded down.
    pub(crate) fn measured(self) -> Layout {
        self.layout(|side, step| side / step)
    }

    /// With chroma rounded up.
    pub(crate) fn stored(self) -> Layout {
        self.layout(|side, step| (side + step - 1) / step)
    }

    fn layout(self, divide: fn(u64, u64) -> u64) -> Layout {
        let (width, height) = (self.width.into(), self.height.into());
        let chroma = match self.chroma {
            Chroma::Yuv420 => (divide(width, 2), divide(height, 2)),
            Chroma::Yuv422 => (divide(width, 2), height),
            Chroma::Yuv444 => (width, height),
            Chroma::Grey => (0, 0),
            Chroma::Yuv411 => (divide(width, 4), height),
        };
        Layout { luma: (width, height), chroma, sample_bytes: 1 + u64::from(self.depth > 8) }
    }
}

/// The span of the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Range {
    /// Not stated.
    #[default]
    Unknown,
    /// 16 to 235 for 8-bit luma.
    Limited,
    /// All codes.
    Full,
}

/// What samples mean. The numbers are those of ITU-T H.273, with 0 for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Colour {
    /// The range.
    pub range: Range,
    /// `MatrixCoefficients`.
    pub matrix: u32,
    /// `TransferCharacteristics`.
    pub transfer: u32,
    /// `ColourPrimaries`.
    pub primaries: u32,
}

impl Colour {
    /// HD video.
    pub const BT709: Self = Self { range: Range::Limited, matrix: 1, transfer: 1, primaries: 1 };
    /// BT.2100 with PQ, as in HDR10.
    pub const PQ: Self = Self { range: Range::Limited, matrix: 9, transfer: 16, primaries: 9 };
    /// BT.2100 with HLG.
    pub const HLG: Self = Self { transfer: 18, ..Self::PQ };
}

/// A video as its frames are stored, for [`Context::start_videos`](crate::Context::start_videos).
/// It is shown cropped, then transposed, then flipped.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Video {
    pub(crate) format: Format,
    pub(crate) raw: sys::VmafxVideo,
}

impl Video {
    /// Y'CbCr of unknown colour. The size of subsampled planes is rounded up.
    pub fn new(format: Format) -> Self {
        Self { format, raw: sys::VmafxVideo { format: format.raw(), ..Default::default() } }
    }

    /// States the colour.
    pub fn colour(mut self, colour: Colour) -> Self {
        self.raw.range = match colour.range {
            Range::Unknown => sys::VMAFX_RANGE_UNKNOWN,
            Range::Limited => sys::VMAFX_RANGE_LIMITED,
            Range::Full => sys::VMAFX_RANGE_FULL,
        };
        self.raw.matrix = colour.matrix;
        self.raw.transfer = colour.transfer;
        self.raw.primaries = colour.primaries;
        self
    }

    /// H.273's `Chroma420SampleLocType`.
    pub fn chroma_location(mut self, location: u8) -> Self {
        self.raw.siting = u32::from(location) + 1;
        self
    }

    /// The planes are G, B and R, at 4:4:4.
    pub fn rgb(mut self) -> Self {
        self.raw.rgb = true;
        self
    }

    /// Each frame holds two fields.
    pub fn interlaced(mut self) -> Self {
        self.raw.interlaced = true;
        self
    }

    /// The area that is shown.
    pub fn crop(mut self, left: u32, top: u32, width: u32, height: u32) -> Self {
        self.raw.crop = sys::VmafxArea { left, top, width, height };
        self
    }

    /// Rows are shown as columns.
    pub fn transpose(mut self) -> Self {
        self.raw.orientation |= sys::VMAFX_TRANSPOSE;
        self
    }

    /// Left is shown as right.
    pub fn flip_x(mut self) -> Self {
        self.raw.orientation |= sys::VMAFX_FLIP_X;
        self
    }

    /// The top is shown as the bottom.
    pub fn flip_y(mut self) -> Self {
        self.raw.orientation |= sys::VMAFX_FLIP_Y;
        self
    }

    /// A sample's width over its height.
    pub fn sample_aspect(mut self, numerator: u32, denominator: u32) -> Self {
        self.raw.sample_aspect = sys::VmafxRatio { numerator, denominator };
        self
    }

    /// Frames a second, which the model `v1` and some metrics go by.
    pub fn frame_rate(mut self, numerator: u32, denominator: u32) -> Self {
        self.raw.frame_rate = sys::VmafxRatio { numerator, denominator };
        self
    }
}
