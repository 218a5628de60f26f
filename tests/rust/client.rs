//! A user of the crate vmafx, for test_bindings.py. It takes NAME=VALUE arguments, and prints each
//! input's results as a line of JSON. Rust prints a double so that it reads back the same.

use std::error::Error;
use std::{env, fs};

use vmafx::{
    Chroma, Colour, Context, Files, Format, Frame, Log, LogFormat, Pool, SeriesKind, Video,
};

const POOLS: [Pool; 7] = [
    Pool::Min,
    Pool::Max,
    Pool::Mean,
    Pool::HarmonicMean,
    Pool::Median,
    Pool::StdDev,
    Pool::Percentile(5.0),
];

struct Clip {
    format: Format,
    frames: Vec<Vec<u8>>,
}

/// Only such Y4M as support/clips.py writes.
fn read_clip(path: &str) -> Result<Clip, Box<dyn Error>> {
    let bytes = fs::read(path)?;
    let (header, body) =
        bytes.split_at(1 + bytes.iter().take_while(|&&byte| byte != b'\n').count());
    let header = std::str::from_utf8(header)?;
    let tag =
        |letter| header.split_whitespace().find_map(|w| w.strip_prefix(letter)).ok_or("no tag");
    let (width, height): (u32, u32) = (tag('W')?.parse()?, tag('H')?.parse()?);
    let (name, depth) = tag('C')?.split_once('p').unwrap_or((tag('C')?, "8"));
    let (chroma, area) = match name {
        "420" => (Chroma::Yuv420, ((width + 1) / 2) * ((height + 1) / 2)),
        "422" => (Chroma::Yuv422, (width + 1) / 2 * height),
        _ => (Chroma::Yuv444, width * height),
    };
    let format = Format { width, height, depth: depth.parse()?, chroma };
    let size = (width * height + 2 * area) as usize * if format.depth > 8 { 2 } else { 1 };
    let mark = "FRAME\n".len();
    Ok(Clip { format, frames: body.chunks(mark + size).map(|one| one[mark..].to_vec()).collect() })
}

fn score_frames(context: &mut Context, clips: &[Clip], way: &str) -> vmafx::Result<()> {
    let colour = match way {
        "described" => Some(Colour::default()),
        "pq" => Some(Colour::PQ),
        "hlg" => Some(Colour::HLG),
        _ => None,
    };
    if let Some(colour) = colour {
        let videos =
            Vec::from_iter(clips.iter().map(|clip| Video::new(clip.format).colour(colour)));
        context.start_videos(&videos[0], &videos[1..], None)?;
    } else {
        context.start(clips[0].format, None)?;
    }
    for index in 0..clips[0].frames.len() {
        let frames = Vec::from_iter(clips.iter().map(|Clip { format, frames }| match way {
            "lent" => Frame::lend(frames[index].clone(), |owner| Frame::packed(owner, *format)),
            _ => Frame::packed(&frames[index], *format),
        }));
        context.submit(index as u32, &frames[0], &frames[1..])?;
    }
    context.finish()
}

fn print_results(context: &Context, input: usize) -> vmafx::Result<()> {
    let (mut series, mut pooled) = (Vec::new(), Vec::new());
    for one in context.series(input)? {
        let name = &one.name;
        if one.kind == SeriesKind::Aggregate {
            series.push(format!("{name:?}: {:?}", Vec::from_iter(one.aggregate)));
            continue;
        }
        let values =
            Vec::from_iter(context.scores(input, name, ..)?.iter().map(|score| score.value));
        series.push(format!("{name:?}: {values:?}"));
        for pool in POOLS {
            pooled.push(format!("\"{name} {pool}\": {:?}", context.pool(input, name, pool, ..)?));
        }
    }
    let receipt = context.receipt(input)?.replace('\n', " ");
    println!("[{{{}}}, {{{}}}, {receipt}]", series.join(", "), pooled.join(", "));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let all = |name: &str| {
        Vec::from_iter(arguments.iter().filter_map(|one| one.strip_prefix(name)?.strip_prefix('=')))
    };
    let (paths, way) = (all("video"), all("way")[0]);
    let inputs = paths.len() - 1;
    let mut context =
        Context::builder().inputs(inputs).threads(all("threads")[0].parse()?).build()?;
    for model in all("model") {
        match model {
            "default" => context.add_default_model()?,
            _ => context.add_model(model)?,
        };
    }
    for feature in all("feature") {
        context.add_feature(feature)?;
    }
    for input in 0..inputs {
        let log = Log::new(format!("{input}.json"), LogFormat::Json).input(input).precision(17);
        context.add_log(&log.pool(Pool::Median).pool(Pool::StdDev).pool(Pool::Percentile(5.0)))?;
    }
    if way == "files" {
        let mut files = Files::new(paths[0], &paths[1..]);
        for (name, value) in all("option").iter().filter_map(|option| option.split_once('=')) {
            files = files.option(name, value);
        }
        context.score_files(&files)?;
    } else {
        let clips: Vec<_> = paths.iter().map(|path| read_clip(path)).collect::<Result<_, _>>()?;
        score_frames(&mut context, &clips, way)?;
    }
    Ok((0..inputs).try_for_each(|input| print_results(&context, input))?)
}
