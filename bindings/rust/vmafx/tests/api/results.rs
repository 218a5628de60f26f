use vmafx::{Input, Log, LogFormat, Plane, Pool, SeriesKind, Topic};

use crate::*;

#[test]
fn scores_can_be_read_while_a_stream_runs() {
    let mut context = started(Context::builder().threads(2));
    (0..3).for_each(|index| submit(&mut context, index).unwrap());
    context.wait().unwrap();
    assert_eq!(context.scores(0, "psnr_y", ..).unwrap().len(), 3);
    assert_eq!(context.scores(0, "integer_motion2", ..).unwrap().len(), 2);
}

#[test]
fn scores_pass_over_gaps_however_long_the_video() {
    let mut context = Context::builder().subsample(7).build().unwrap();
    context.add_feature("psnr=enable_mse=true:enable_chroma=false").unwrap();
    context.start(Format { width: 1, height: 1, ..FORMAT }, None).unwrap();
    for index in 0..2500 {
        let samples = [0, index as u8];
        let [black, grey] = [0, 1].map(|at| Frame::luma(Plane::new(&samples[at..], 1)));
        context.submit(index, &black, [&grey]).unwrap();
    }
    context.finish().unwrap();
    let squared = |frame| Score { frame, value: f64::from(frame % 256).powi(2) };
    let expected: Vec<_> = (0..2500).step_by(7).map(squared).collect();
    assert_eq!(context.scores(0, "mse_y", ..).unwrap(), expected);
    assert_eq!(context.scores(0, "mse_y", 1..=u32::MAX).unwrap(), expected[1..]);
    assert_eq!(context.scores(0, "mse_y", 7..14).unwrap(), expected[1..2]);
}

#[test]
fn pooling_takes_any_kind_of_range() {
    let context = scored(Context::builder());
    let values: Vec<_> = context.scores(0, "psnr_y", ..).unwrap().iter().map(|s| s.value).collect();
    let mean = |values: &[f64]| Ok(values.iter().sum::<f64>() / values.len() as f64);
    assert_eq!(context.pool(0, "psnr_y", Pool::Mean, 2..4), mean(&values[2..4]));
    assert_eq!(context.pool(0, "psnr_y", Pool::Mean, 5..=5), Ok(values[5]));
    assert_eq!(context.pool(0, "psnr_y", Pool::Mean, ..2), mean(&values[..2]));
    assert_eq!(context.pool(0, "psnr_y", Pool::Mean, 6..), mean(&values[6..]));
}

#[test]
fn series_describe_themselves() {
    let all = scored(Context::builder()).series(0).unwrap();
    let find = |name| all.iter().find(|series| series.name == name).unwrap();
    let (psnr, apsnr) = (find("psnr_y"), find("apsnr_y"));
    assert_eq!((psnr.kind, &psnr.frames, psnr.aggregate), (SeriesKind::Feature, &(0..8), None));
    assert!(apsnr.kind == SeriesKind::Aggregate && apsnr.aggregate.is_some());
    assert_eq!(find("integer_motion2").key, "VMAF_integer_feature_motion2_score");
}

#[test]
fn added_logs_grow_and_end_with_the_run() {
    let desk = Desk::new("added");
    let mut context = asked(Context::builder());
    context.add_log(&Log::new(desk.path("lines"), LogFormat::Ndjson)).unwrap();
    context.add_log(&Log::new(desk.path("whole"), LogFormat::Csv)).unwrap();
    context.start(FORMAT, None).unwrap();
    (0..4).for_each(|index| submit(&mut context, index).unwrap());
    assert!(desk.read("lines").contains("psnr_y") && !desk.path("whole").exists());
    assert!(!desk.read("lines").contains("pooled_metrics"));
    context.finish().unwrap();
    assert!(desk.read("lines").contains("pooled_metrics"));
    assert_eq!(desk.read("whole").lines().count(), 5);

    let mut abandoned = asked(Context::builder().threads(2));
    abandoned.add_log(&Log::new(desk.path("cut"), LogFormat::Ndjson)).unwrap();
    abandoned.add_log(&Log::new(desk.path("never"), LogFormat::Json)).unwrap();
    abandoned.start(FORMAT, None).unwrap();
    (0..4).for_each(|index| submit(&mut abandoned, index).unwrap());
    drop(abandoned);
    assert!(!desk.path("never").exists());
}

#[test]
fn each_format_of_log_is_written() {
    let desk = Desk::new("formats");
    let mut context = asked(Context::builder());
    context.add_default_model().unwrap();
    let rung = Input::new(desk.path("1.yuv")).label("rung one");
    context.score_files(&Files::new(desk.path("0.yuv"), [rung]).raw_format(FORMAT)).unwrap();
    for (format, words) in [
        (LogFormat::Xml, "<VMAF"),
        (LogFormat::Json, "\"perc2.5\""),
        (LogFormat::Csv, "Frame,"),
        (LogFormat::Sub, "{0}{1}"),
        (LogFormat::Table, "bit rate"),
        (LogFormat::TableCsv, "perc2.5"),
        (LogFormat::TableJson, "\"rung one\""),
        (LogFormat::Html, "data:image/png"),
    ] {
        context.write_log(&Log::new(desk.path("log"), format).pool(Pool::Percentile(2.5))).unwrap();
        assert!(desk.read("log").contains(words), "{format:?}: {}", desk.read("log"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_unicode() {
    let desk = Desk::new("bytes");
    let path =
        desk.path(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff.yuv"));
    fs::rename(desk.path("1.yuv"), &path).unwrap();
    let mut context = asked(Context::builder());
    context.score_files(&Files::new(desk.path("0.yuv"), [path]).raw_format(FORMAT)).unwrap();
    assert_eq!(table(&context, 0, 0..FRAMES), table(&scored(Context::builder()), 0, 0..FRAMES));
}

#[test]
fn the_library_describes_itself() {
    assert_eq!(vmafx::version(), env!("CARGO_PKG_VERSION"));
    for (topic, words) in
        [(Topic::Models, "vmaf_v0.6.1"), (Topic::Features, "enable_mse"), (Topic::Options, "crop")]
    {
        assert!(vmafx::describe(topic).unwrap().contains(words));
    }
}
