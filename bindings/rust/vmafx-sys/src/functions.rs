use std::os::raw::{c_char, c_int, c_uint, c_void};

use crate::constants::*;
use crate::structures::*;

extern "C" {
    pub fn vmafx_version() -> *const c_char;
    pub fn vmafx_core_count() -> c_uint;
    pub fn vmafx_describe(
        topic: VmafxTopic,
        json: *mut *mut c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_free(memory: *mut c_void);
    pub fn vmafx_check_device(
        backend: *const c_char,
        device: c_uint,
        json: *mut *mut c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_model_load(
        model: *mut *mut VmafxModel,
        config: *const VmafxModelConfig,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_model_set_option(
        model: *mut VmafxModel,
        extractor: *const c_char,
        option: *const c_char,
        value: *const c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_model_member_count(model: *const VmafxModel) -> c_uint;
    pub fn vmafx_model_destroy(model: *mut VmafxModel);
    pub fn vmafx_create(
        context: *mut *mut VmafxContext,
        config: *const VmafxConfig,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_destroy(context: *mut VmafxContext);
    pub fn vmafx_add_model(
        context: *mut VmafxContext,
        model: *const VmafxModel,
        predict: c_uint,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_add_feature(
        context: *mut VmafxContext,
        extractor: *const c_char,
        options: *const VmafxOption,
        option_count: usize,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_add_learned_model(
        context: *mut VmafxContext,
        config: *const VmafxLearnedConfig,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_parse_model(
        request: *mut *mut VmafxRequest,
        text: *const c_char,
        taken: *const *const c_char,
        taken_count: usize,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_parse_feature(
        request: *mut *mut VmafxRequest,
        text: *const c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_model_load_request(
        model: *mut *mut VmafxModel,
        request: *const VmafxRequest,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_start(
        context: *mut VmafxContext,
        format: *const VmafxFormat,
        frame_count: u64,
        needs: *mut VmafxNeeds,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_start_videos(
        context: *mut VmafxContext,
        reference: *const VmafxVideo,
        distorted: *const *const VmafxVideo,
        frame_count: u64,
        needs: *mut VmafxNeeds,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_submit(
        context: *mut VmafxContext,
        index: u32,
        reference: *const VmafxFrame,
        distorted: *const *const VmafxFrame,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_wait(context: *mut VmafxContext, error: *mut VmafxError) -> VmafxStatus;
    pub fn vmafx_finish(context: *mut VmafxContext, error: *mut VmafxError) -> VmafxStatus;
    pub fn vmafx_import_memory(
        context: *mut VmafxContext,
        handle_type: VmafxHandleType,
        fd: c_int,
        bytes: usize,
        device_pointer: *mut *mut c_void,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_list_inputs(
        path: *const c_char,
        inputs: *mut *mut *mut VmafxInput,
        count: *mut usize,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_score_files(
        context: *mut VmafxContext,
        files: *const VmafxFiles,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_read_stills(
        context: *mut VmafxContext,
        files: *const VmafxFiles,
        stills: *mut VmafxStill,
        count: usize,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_series(
        context: *mut VmafxContext,
        input: c_uint,
        position: c_uint,
        series: *mut VmafxSeries,
    ) -> bool;
    pub fn vmafx_read_scores(
        context: *mut VmafxContext,
        input: c_uint,
        series: *const c_char,
        first_frame: u32,
        count: usize,
        values: *mut f64,
        present: *mut bool,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_pool(
        context: *mut VmafxContext,
        input: c_uint,
        series: *const c_char,
        method: *const c_char,
        first_frame: u32,
        last_frame: u32,
        value: *mut f64,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_write_score(
        context: *mut VmafxContext,
        input: c_uint,
        key: *const c_char,
        frame: u32,
        value: f64,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_predict(
        context: *mut VmafxContext,
        input: c_uint,
        model: *const VmafxModel,
        predict: c_uint,
        first_frame: u32,
        last_frame: u32,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_receipt(
        context: *mut VmafxContext,
        input: c_uint,
        json: *mut *mut c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_segment(
        context: *mut VmafxContext,
        input: c_uint,
        position: c_uint,
        segment: *mut VmafxSegment,
    ) -> bool;
    pub fn vmafx_decide(
        context: *mut VmafxContext,
        questions: *const VmafxQuestions,
        json: *mut *mut c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_bd_rate(
        anchor: *const VmafxPoint,
        anchor_count: usize,
        test: *const VmafxPoint,
        test_count: usize,
        method: *const c_char,
        percent: *mut f64,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_timeline(
        context: *mut VmafxContext,
        input: c_uint,
        json: *mut *mut c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_restore(
        context: *mut VmafxContext,
        input: c_uint,
        json: *const c_char,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_log_open(
        log: *mut *mut VmafxLog,
        context: *mut VmafxContext,
        config: *const VmafxLogConfig,
        error: *mut VmafxError,
    ) -> VmafxStatus;
    pub fn vmafx_log_write(log: *mut VmafxLog, error: *mut VmafxError) -> VmafxStatus;
    pub fn vmafx_log_destroy(log: *mut VmafxLog);
}
