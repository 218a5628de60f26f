/* What src/os promises on every system, and what it does for Windows' own habits. */
#include "../support/unit.h"

#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "os/console.h"
#include "os/file.h"
#include "os/library.h"
#include "os/pages.h"
#include "os/process.h"
#include "os/thread.h"
#include "vmafx.h"

#include <unistd.h>

#define FOLDER "é映 😀"

static char self[VX_PATH_BYTES];

static void put(const char *path, OpenMode mode, const char *text)
{
    int fd;
    assert_int_equal(vx_file_open(path, mode, &fd), 0);
    assert_int_equal(vx_write_all(fd, text, strlen(text)) | vx_file_close(fd), 0);
}

static void assert_holds(const char *path, const char *expected)
{
    char text[64] = "";
    FILE *file;
    assert_int_equal(vx_stdio_open(path, &file, NULL), 0);
    assert_int_equal(fread(text, 1, sizeof text, file), strlen(expected));
    assert_string_equal(text, expected);
    fclose(file);
}

static void count_if_named(void *count, const char *name)
{
    *(int *)count += !strcmp(name, FOLDER ".log");
}

UNIT_TEST(a_long_path_in_any_script_is_written_replaced_and_listed)
{
    char folder[512];
    char draft[1024];
    char log[1024];
    char resolved[VX_PATH_BYTES];
    vx_format(folder, sizeof folder, "%0240d", 0);
    vx_format(draft, sizeof draft, "%s/%0200d", folder, 1);
    vx_format(log, sizeof log, "%s/" FOLDER ".log", folder);
    assert_int_equal(vx_folder_create(folder) | vx_folder_create(folder), 0);
    put(log, OPEN_TO_CREATE, "a longer text");
    put(log, OPEN_TO_REPLACE, "old\r\n");
    put(log, OPEN_TO_APPEND, "\x1a\n");
    assert_holds(log, "old\r\n\x1a\n");
    assert_int_equal(vx_file_open(log, OPEN_TO_CREATE, &(int){0}), EEXIST);

    FileFacts before;
    FileFacts after;
    put(draft, OPEN_TO_CREATE, "new");
    assert_int_equal(vx_path_facts(log, &before) | vx_path_facts(draft, &after), 0);
    assert_false(vx_same_file(&before, &after));
    assert_int_equal(vx_path_replace(draft, log) | vx_path_resolve(log, resolved), 0);
    assert_holds(resolved, "new");
    assert_true(vx_is_absolute_path(resolved) && strstr(resolved, log) && !vx_path_exists(draft));

    int found = 0;
    assert_int_equal(vx_folder_list(folder, count_if_named, &found), 0);
    assert_int_equal(found, 1);
    assert_int_equal(vx_path_remove(log) | rename(folder, "short") | rmdir("short"), 0);
}

UNIT_TEST(rows_and_pages_are_read_past_4_gib)
{
    const uint64_t offset = (UINT64_C(1) << 32) + VX_HUGE_PAGE;
    int fd;
    char rows[] = "..|..|..";
    bool whole;
    assert_int_equal(vx_file_temporary(".", &fd), 0);
    vx_file_discard(fd, 0, 1); /* which makes it sparse on Windows */
    assert_int_equal(vx_file_write_at(fd, "ab--cd--ef", 10, offset), 0);
    assert_int_equal(vx_file_read_rows(fd, offset, 4, (uint8_t *)rows, 3, 2, 3, &whole), 0);
    assert_true(whole && !strcmp(rows, "ab|cd|ef"));
    assert_int_equal(vx_file_read_rows(fd, offset + 1, 4, (uint8_t *)rows, 3, 2, 3, &whole), 0);
    assert_false(whole);

    char *pages = vx_pages_map_file(fd, offset, 10);
    vx_pages_evict(pages, 10);
    assert_memory_equal(pages, "ab--cd--ef", 10);
    vx_pages_unmap(pages, 10);
    vx_file_close(fd);
}

/* As a child, this program prints its words and stays for as long as the first one says. */
static int echo(char **words)
{
    for (char **word = words + 1; *word; word++)
        printf("[%s]\n", *word);
    fflush(stdout);
    sleep((unsigned)strtol(words[0], NULL, 10));
    return 7;
}

/* Until the pipe has given that much, or has ended. */
static size_t read_pipe(int fd, char *text, size_t bytes)
{
    size_t total = 0;
    bool ended = false;
    for (size_t got; total < bytes && !ended; total += got)
        assert_int_equal(vx_pipe_read(fd, text + total, bytes - total, 50, &got, &ended), 0);
    return total;
}

UNIT_TEST(a_child_gets_its_words_as_they_are)
{
    const char *words[] = {self, "0", FOLDER, "", "a \"b\\\" c\\", "*", "%PATH% & \\\\x", NULL};
    char text[256] = "";
    Child child;
    assert_int_equal(vx_child_start(words, VX_NO_FILE, VX_STANDARD_ERROR, &child), 0);
    read_pipe(child.output, text, sizeof text - 1);
    assert_string_equal(text, "[" FOLDER "]\n[]\n[a \"b\\\" c\\]\n[*]\n[%PATH% & \\\\x]\n");
    assert_int_equal(vx_child_finish(&child, false), 7);
    words[0] = "no-such-program";
    assert_int_equal(vx_child_start(words, VX_NO_FILE, VX_STANDARD_ERROR, &child), ENOENT);
}

UNIT_TEST(a_silent_pipe_does_not_keep_its_reader)
{
    char text[8];
    size_t got;
    bool ended;
    Child child;
    assert_int_equal(vx_child_start((const char *[]){self, "100", "a", NULL}, VX_NO_FILE,
                                    VX_STANDARD_ERROR, &child),
                     0);
    assert_int_equal(read_pipe(child.output, text, 4), 4);
    for (int wait_ms = 0; wait_ms <= 20; wait_ms += 20) {
        assert_int_equal(vx_pipe_read(child.output, text, sizeof text, wait_ms, &got, &ended), 0);
        assert_false(got || ended);
    }
    assert_int_equal(vx_child_finish(&child, true), 128 + 9);
}

UNIT_TEST(a_handle_of_another_system_is_refused_by_name)
{
#ifdef _WIN32
    const VmafxHandleType type = VMAFX_HANDLE_DMA_BUF;
    const char *owner = "Linux's";
#else
    const VmafxHandleType type = VMAFX_HANDLE_WIN32;
    const char *owner = "Windows'";
#endif
    VmafxContext *context;
    VmafxError error;
    assert_ok(vmafx_create(&context, &VMAFX_INIT(VmafxConfig, .backend = "cpu"), NULL));
    assert_ok(vmafx_add_feature(context, "psnr", NULL, 0, NULL));
    assert_ok(vmafx_start(context, &(VmafxFormat){16, 16, 8, VMAFX_CHROMA_420}, 1, NULL, NULL));
    assert_int_equal(vmafx_import_memory(context, type, 3, 4096, &(void *){NULL}, &error),
                     VMAFX_ERROR_USAGE);
    assert_contains(error.message, owner);
    vmafx_destroy(context);
}

#ifdef _WIN32
UNIT_TEST(wildcards_give_files_in_order)
{
    static const char *const names[] = {FOLDER "/B.MP4", FOLDER "/a.mp4", FOLDER "/._a.mp4",
                                        FOLDER "/a.mp4x"};
    assert_int_equal(vx_folder_create(FOLDER), 0);
    for (size_t i = 0; i < 4; i++)
        put(names[i], OPEN_TO_CREATE, "");
    char **found = vx_expand_wildcards("É映 ?\\*.mp4");
    assert_string_equal(found[0], FOLDER "\\a.mp4");
    assert_string_equal(found[1], FOLDER "\\B.MP4");
    assert_null(found[2]);
    assert_null(vx_expand_wildcards("*.none"));
    assert_null(vx_expand_wildcards("http://127.0.0.1/a?b"));
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(vx_path_remove(names[i]), 0);
    assert_int_equal(_wrmdir(L"" FOLDER), 0);
}

UNIT_TEST(a_drive_is_part_of_its_path)
{
    static const char *const texts[] = {"C:\\x.json:name=a", "path=C:\\x.json:name=a",
                                        "path=C\\:\\x.json:name=a"};
    for (size_t i = 0; i < 3; i++) {
        VmafxRequest *request;
        assert_ok(vmafx_parse_model(&request, texts[i], NULL, 0, NULL));
        assert_string_equal(request->subject, "C:\\x.json");
        assert_string_equal(request->series, "a");
        vmafx_free(request);
    }
    assert_string_equal(vx_path_name("C:a"), "a");
    assert_true(vx_is_network_path("\\\\server\\share") && !vx_is_network_path("C:\\a"));
}

UNIT_TEST(no_library_comes_from_the_working_folder)
{
    put("planted.dll", OPEN_TO_CREATE, "not a DLL");
    assert_null(vx_library_open("planted.dll"));
    assert_contains(vx_library_failure(), "is missing");
    assert_null(vx_library_open("./planted.dll"));
    assert_null(strstr(vx_library_failure(), "is missing"));
    assert_int_equal(vx_path_remove("planted.dll"), 0);
}
#endif

int main(int count, char **words)
{
    if (!vx_start_program(&count, &words) || !vx_own_file(self))
        return 1;
    if (count > 1)
        return echo(words + 1);
    char folder[] = "os-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_path_in_any_script_is_written_replaced_and_listed),
        cmocka_unit_test(rows_and_pages_are_read_past_4_gib),
        cmocka_unit_test(a_child_gets_its_words_as_they_are),
        cmocka_unit_test(a_silent_pipe_does_not_keep_its_reader),
        cmocka_unit_test(a_handle_of_another_system_is_refused_by_name),
#ifdef _WIN32
        cmocka_unit_test(wildcards_give_files_in_order),
        cmocka_unit_test(a_drive_is_part_of_its_path),
        cmocka_unit_test(no_library_comes_from_the_working_folder),
#endif
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return chdir("..") || rmdir(folder) || failures;
}
