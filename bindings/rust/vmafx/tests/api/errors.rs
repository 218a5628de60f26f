use vmafx::ErrorKind::{Input, Model, Name, NoScore, Output, Usage};
use vmafx::{Log, LogFormat, Plane, Pool, Video};

use crate::*;

#[test]
fn bad_requests_give_the_librarys_message() {
    assert_fails(Context::builder().backend("cdua").build(), Name, "did you mean 'cuda'");
    assert_fails(Context::builder().feature_impl("go").build(), Name, "c or rust, not 'go'");
    assert_fails(Context::builder().inputs(usize::MAX).build(), Usage, "too many");
    let mut context = Context::new().unwrap();
    assert_fails(context.add_model("vmaf_v0.6.9"), Name, "vmaf_v0.6.9");
    assert_fails(context.add_model("path=/absent/model.json"), Model, "/absent/model.json");
    assert_fails(context.add_model("vmaf_v0.6.1:colour"), Usage, "has the item \"colour\"");
    assert_fails(context.add_feature("psnr=min_sse"), Usage, "options go as");
    assert_fails(context.add_feature("psnr=min_sse=much"), ErrorKind::Option, "min_sse");
    assert_fails(context.add_feature("ps\0nr"), Usage, "NUL");
    assert_eq!(context.add_default_model().unwrap(), "vmaf");
    assert_fails(context.add_model("vmaf_v0.6.1neg:name=vmaf"), Usage, "two models have the name");
}

#[test]
fn calls_out_of_order_are_refused() {
    let mut context = asked(Context::builder());
    assert_fails(submit(&mut context, 0), Usage, "has not started");
    assert_fails(context.start(Format { depth: 7, ..FORMAT }, None), Input, "7 bits");
    context.start(FORMAT, None).unwrap();
    assert_fails(context.add_feature("adm"), Usage, "before scoring starts");
    // The checks of planes must go on by the first format.
    assert_fails(context.start(Format { height: 2, ..FORMAT }, None), Usage, "already started");
    let short = Frame::luma(Plane::new(&[0u8; 96], 48));
    assert_fails(context.submit(0, &short, [&short]), Usage, "32 rows");
    submit(&mut context, 0).unwrap();
    assert_fails(submit(&mut context, 2), Usage, "rise by one");
    context.finish().unwrap();
    assert_fails(submit(&mut context, 1), Usage, "has finished");
    assert_fails(context.add_log(&Log::new("-", LogFormat::Json)), Usage, "has finished");
}

#[test]
fn a_plane_must_cover_its_rows() {
    let mut context = started(Context::builder());
    let (whole, deep) = (picture(0, 0), [0u16; LUMA]);
    let good = Frame::packed(&whole, FORMAT);
    let luma = Plane::new(&whole, 48);
    for (frame, words) in [
        (Frame::packed(&whole[1..], FORMAT), "plane 2 of a frame has 383 bytes"),
        (Frame::packed(&whole[..0], FORMAT), "plane 0 of a frame has 0 bytes"),
        (Frame::luma(Plane::new(&whole, 100)), "32 rows need 3148"),
        (Frame::luma(Plane::new(&whole, usize::MAX)), "address space"),
        (Frame::luma(Plane::new(&whole, usize::MAX / 2)), "rows need"),
        (Frame::luma(Plane::new(&deep, 48)), "has 8 bits"),
        (Frame::semiplanar(luma, Plane::new(&whole[..LUMA / 2 - 1], 48)), "need 768"),
        (Frame::luma(Plane::new(&whole, 47)), "less than a row"),
        (Frame::luma(luma), "plane 1 of a frame is NULL"),
    ] {
        assert_fails(context.submit(0, &frame, [&good]), Usage, words);
        assert_fails(context.submit(0, &good, [&frame]), Usage, words);
    }
    assert_fails(context.submit(0, None, [&good]), Usage, "has no reference");
    context.submit(0, &good, [&good]).unwrap();
}

#[test]
fn described_videos_round_chroma_up_and_others_down() {
    let odd = Format { width: 47, height: 31, ..FORMAT };
    let samples = picture(0, 0);
    let chroma = Plane::new(&samples[..23 * 15], 23);
    let frame = Frame::planar([Plane::new(&samples, 47), chroma, chroma]);
    let [mut plain, mut described] = [(); 2].map(|()| asked(Context::builder()));
    plain.start(odd, None).unwrap();
    plain.submit(0, &frame, [&frame]).unwrap();
    described.start_videos(&Video::new(odd), &[Video::new(odd)], None).unwrap();
    assert_fails(described.submit(0, &frame, [&frame]), Usage, "16 rows need 369");
}

#[test]
fn there_must_be_one_of_each_for_each_input() {
    let mut context = asked(Context::builder().inputs(2));
    let video = Video::new(FORMAT);
    assert_fails(context.score_files(&Files::new("a", ["b"])), Usage, "files is 1");
    assert_fails(context.start_videos(&video, &[video; 3], None), Usage, "videos is 3");
    context.start(FORMAT, None).unwrap();
    assert_fails(submit(&mut context, 0), Usage, "frames is 1");
}

#[test]
fn a_sample_above_its_depth_fails_the_run() {
    let format = Format { depth: 10, ..FORMAT };
    let mut context = asked(Context::builder().threads(2));
    context.start(format, None).unwrap();
    let frame = Frame::packed(&[1024u16; 2 * LUMA], format);
    let outcome = context.submit(0, &frame, [&frame]).and_then(|()| context.finish());
    assert_fails(outcome, ErrorKind::Frame, "10 bits reach only 1023");
}

#[test]
fn bad_files_and_options_give_the_librarys_message() {
    let desk = Desk::new("errors");
    let score = |files: Files| asked(Context::builder()).score_files(&files);
    assert_fails(score(Files::new(desk.path("absent.y4m"), ["b"])), Input, "absent.y4m");
    assert_fails(score(desk.files().option("corp", "auto")), Name, "crop");
    for name in ["scale", "align", "decoder"] {
        let error = score(desk.files().option(name, "sideways")).unwrap_err();
        assert!(error.to_string().contains("sideways"), "{error}");
    }
    let filtered = desk.files().option("dist_filter", "hflip").plain_files();
    assert!(score(filtered).unwrap_err().to_string().contains("filter"));
    assert_fails(score(desk.files().frames(..0)), Usage, "is empty");
    assert_fails(score(desk.files().frames(3..3)), Usage, "3:3 is empty");
    let log = Log::new(desk.path("absent/log.json"), LogFormat::Json);
    assert_fails(Context::new().unwrap().add_log(&log), Output, "absent/log.json");
}

#[test]
fn bad_questions_give_the_librarys_message() {
    let context = scored(Context::builder());
    assert_fails(context.series(1), Usage, "there is no input 1");
    assert_fails(context.receipt(usize::MAX), Usage, "there is no input");
    assert_fails(context.scores(0, "psnr_z", ..), NoScore, "did you mean 'psnr_y'");
    assert_fails(context.scores(0, "apsnr_y", ..), NoScore, "one value for the video");
    assert_fails(context.pool(0, "psnr_y", Pool::Percentile(101.0), ..), Name, "perc101");
    assert_fails(context.pool(0, "psnr_y", Pool::Mean, 2..=FRAMES), NoScore, "lacks values");
    assert_fails(context.pool(0, "psnr_y", Pool::Mean, FRAMES..), NoScore, "no value");
}
