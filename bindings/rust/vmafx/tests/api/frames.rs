use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::Arc;
use std::{mem, thread};

use vmafx::{Input, Plane, Video};

use crate::*;

/// Counts itself while it lives, and spoils its samples when it dies.
struct Counted(Vec<u8>, Arc<AtomicU32>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fill(0);
        self.1.fetch_sub(1, SeqCst);
    }
}

fn lent(side: u32, index: u32, alive: &Arc<AtomicU32>) -> Frame<'static> {
    alive.fetch_add(1, SeqCst);
    let owner = Counted(picture(side, index), alive.clone());
    Frame::lend(owner, |owner| Frame::packed(&owner.0, FORMAT))
}

fn expected() -> Vec<Vec<Score>> {
    table(&scored(Context::builder()), 0, 0..FRAMES)
}

#[test]
fn a_borrowed_buffer_can_be_overwritten_at_once() {
    for threads in [0, 3] {
        let mut context = started(Context::builder().threads(threads));
        let mut buffers = [picture(0, 0), picture(0, 0)];
        for index in 0..FRAMES {
            buffers[0].copy_from_slice(&picture(0, index));
            buffers[1].copy_from_slice(&picture(1, index));
            let [reference, distorted] = [0, 1].map(|side| Frame::packed(&buffers[side], FORMAT));
            context.submit(index, &reference, [&distorted]).unwrap();
            buffers.iter_mut().for_each(|buffer| buffer.fill(0));
        }
        context.finish().unwrap();
        assert_eq!(table(&context, 0, 0..FRAMES), expected());
    }
}

#[test]
fn lent_frames_live_while_they_are_read_and_no_longer() {
    for threads in [0, 3] {
        let alive = [(); 2].map(|()| Arc::new(AtomicU32::new(0)));
        let mut context = asked(Context::builder().threads(threads));
        let needs = context.start(FORMAT, Some(FRAMES.into())).unwrap();
        for index in 0..FRAMES {
            context
                .submit(index, &lent(0, index, &alive[0]), [&lent(1, index, &alive[1])])
                .unwrap();
            // Motion will read this reference again.
            assert!((1..=needs.frames_held).contains(&alive[0].load(SeqCst)));
        }
        context.finish().unwrap();
        assert_eq!(alive.map(|count| count.load(SeqCst)), [0, 0]);
        assert_eq!(table(&context, 0, 0..FRAMES), expected());
    }
}

#[test]
fn refusing_a_frame_or_dropping_the_context_releases_it() {
    let alive = Arc::new(AtomicU32::new(0));
    let frame = || lent(0, 0, &alive);
    let mut context = asked(Context::builder().threads(2));
    context.submit(0, &frame(), [&frame()]).unwrap_err();
    context.start(FORMAT, None).unwrap();
    context.submit(0, None, [&frame()]).unwrap_err();
    context.submit(0, &frame(), [&Frame::packed(&[0u8], FORMAT)]).unwrap_err();
    assert_eq!(alive.load(SeqCst), 0);
    context.submit(0, &frame(), [&frame()]).unwrap();
    thread::spawn(|| drop(context)).join().unwrap();
    assert_eq!(alive.load(SeqCst), 0);
}

#[test]
fn a_forgotten_context_keeps_its_frames() {
    let alive = Arc::new(AtomicU32::new(0));
    let mut context = started(Context::builder().threads(2));
    let frame = lent(0, 0, &alive);
    context.submit(0, &frame, [&frame]).unwrap();
    mem::forget(context);
    drop(frame);
    assert_eq!(alive.load(SeqCst), 1);
}

#[test]
fn a_frame_lent_twice_keeps_the_inner_owner() {
    let alive = Arc::new(AtomicU32::new(0));
    let frame = Frame::lend((), |()| lent(0, 0, &alive));
    assert_eq!(alive.load(SeqCst), 1);
    drop(frame);
    assert_eq!(alive.load(SeqCst), 0);
}

#[test]
fn every_layout_of_deep_samples_scores_alike() {
    let format = Format { depth: 10, ..FORMAT };
    let score = |make: &dyn Fn(Vec<u16>) -> Frame<'static>| {
        let mut context = asked(Context::builder());
        context.start(format, None).unwrap();
        for index in 0..3 {
            let deep = |side| picture(side, index).iter().map(|&s| u16::from(s) * 4 + 1).collect();
            context.submit(index, &make(deep(0)), [&make(deep(1))]).unwrap();
        }
        context.finish().unwrap();
        table(&context, 0, 0..3)
    };
    let high = |samples: Vec<u16>| samples.iter().map(|sample| sample << 6).collect::<Vec<_>>();
    let words = score(&|samples| Frame::lend(samples, |all| Frame::packed(all, format)));
    let bytes = score(&|samples| {
        let unaligned = [0].into_iter().chain(samples.iter().flat_map(|word| word.to_ne_bytes()));
        Frame::lend(Vec::from_iter(unaligned), |all| Frame::packed(&all[1..], format))
    });
    let shifted =
        score(&|samples| Frame::lend(high(samples), |all| Frame::packed(all, format).high_bits()));
    let padded = score(&|samples| {
        let pad = |rows: &[u16], width| rows.chunks(width).collect::<Vec<_>>().join(&[9; 5][..]);
        let planes = (pad(&samples[..LUMA], 48), pad(&samples[LUMA..], 24));
        Frame::lend(planes, |(y, c)| {
            Frame::planar([Plane::new(y, 53), Plane::new(c, 29), Plane::new(&c[16 * 29..], 29)])
        })
    });
    let p010 = score(&|samples| {
        let samples = high(samples);
        let (cb, cr) = samples[LUMA..].split_at(LUMA / 4);
        let woven: Vec<_> = cb.iter().zip(cr).flat_map(|(&cb, &cr)| [cb, cr]).collect();
        Frame::lend((samples, woven), |(y, c)| {
            Frame::semiplanar(Plane::new(y, 48), Plane::new(c, 48))
        })
    });
    for other in [bytes, shifted, padded, p010] {
        assert_eq!(other, words);
    }
}

#[test]
fn a_video_is_cropped_and_turned_as_described() {
    let grey = |width, height| Video::new(Format { width, height, depth: 8, chroma: Chroma::Grey });
    let stored = picture(0, 1);
    type Place = fn(usize, usize) -> (usize, usize);
    let cases: [(Video, Place); 4] = [
        (grey(48, 32).crop(6, 2, 20, 20), |x, y| (6 + x, 2 + y)),
        (grey(20, 20).flip_x(), |x, y| (19 - x, y)),
        (grey(20, 20).flip_y(), |x, y| (x, 19 - y)),
        (grey(20, 20).transpose(), |x, y| (y, x)),
    ];
    for (video, place) in cases {
        let places = (0..400).map(|at| place(at % 20, at / 20));
        let shown: Vec<_> = places.map(|(x, y)| stored[48 * y + x]).collect();
        let mut context = Context::new().unwrap();
        context.add_feature("psnr=enable_mse=true:enable_chroma=false").unwrap();
        let needs = context.start_videos(&grey(20, 20), &[video], None).unwrap();
        assert_eq!(needs.distorted_planes, [true, false, false]);
        let frames = [Plane::new(&shown, 20), Plane::new(&stored, 48)].map(Frame::luma);
        context.submit(0, &frames[0], [&frames[1]]).unwrap();
        context.finish().unwrap();
        assert_eq!(context.scores(0, "mse_y", ..).unwrap(), [Score { frame: 0, value: 0.0 }]);
    }
}

#[test]
fn a_range_with_its_neighbours_scores_as_in_the_whole() {
    let whole = table(&scored(Context::builder()), 0, 3..5);
    let mut context = asked(Context::builder());
    let needs = context.start(FORMAT, None).unwrap();
    for index in 3 - needs.frames_before..5 + needs.frames_after {
        let samples = [0, 1].map(|side| picture(side, index));
        let [reference, distorted] = [0, 1].map(|side| Frame::packed(&samples[side], FORMAT));
        let distorted = if (3..5).contains(&index) { distorted } else { distorted.unscored() };
        context.submit(index, &reference, [&distorted]).unwrap();
    }
    context.finish().unwrap();
    assert_eq!(table(&context, 0, 3..5), whole);
    assert_eq!(context.scores(0, "psnr_y", ..).unwrap(), whole[0]);

    let desk = Desk::new("range");
    let psnr_of = |files: Files| {
        let mut context = asked(Context::builder());
        context.score_files(&files).unwrap();
        context.scores(0, "psnr_y", ..).unwrap()
    };
    assert_eq!(psnr_of(desk.files().frames(3..=4)), whole[0]);
    let [reference, distorted] =
        ["0.yuv", "1.yuv"].map(|n| Input::new(desk.path(n)).skip_frames(3));
    let skipped = psnr_of(Files::new(reference, [distorted]).raw_format(FORMAT).frame_limit(2));
    assert_eq!(skipped, [0, 1].map(|frame| Score { frame, ..whole[0][frame as usize] }));
}

#[test]
fn an_input_may_end_before_the_others() {
    let mut context = started(Context::builder().inputs(2));
    for index in 0..FRAMES {
        let samples = [0, 1].map(|side| picture(side, index));
        let [reference, distorted] = [0, 1].map(|side| Frame::packed(&samples[side], FORMAT));
        let early = (index < 3).then_some(&distorted);
        context.submit(index, &reference, [early, Some(&distorted)]).unwrap();
    }
    context.finish().unwrap();
    assert_eq!(context.scores(0, "psnr_y", ..).unwrap(), expected()[0][..3]);
    assert_eq!(table(&context, 1, 0..FRAMES), expected());
}

#[test]
fn a_metric_of_one_video_needs_no_reference() {
    let format = Format { width: 216, height: 64, depth: 8, chroma: Chroma::Grey };
    let ramp: Vec<u8> = (0..216 * 64).map(|at| (40 + at % 216 / 4) as u8).collect();
    let frame = Frame::packed(&ramp, format);
    let desk = Desk::new("alone");
    fs::write(desk.path("ramp.yuv"), &ramp).unwrap();
    let [mut frames, mut files] = [(); 2].map(|()| Context::new().unwrap());
    for context in [&mut frames, &mut files] {
        context.add_feature("cambi=window_size=127").unwrap();
    }
    frames.start_videos(None, &[Video::new(format)], None).unwrap();
    assert_fails(frames.submit(0, &frame, [&frame]), ErrorKind::Usage, "without a reference");
    frames.submit(0, None, [&frame]).unwrap();
    frames.finish().unwrap();
    files
        .score_files(&Files::without_reference([desk.path("ramp.yuv")]).raw_format(format))
        .unwrap();

    let series = frames.series(0).unwrap().remove(0);
    let scores = frames.scores(0, &series.name, ..).unwrap();
    assert!(series.lower_is_better && scores[0].value > 0.0);
    assert_eq!(files.scores(0, &series.key, ..).unwrap(), scores);
}
