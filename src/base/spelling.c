#include "base/spelling.h"

#include <string.h>

#include "base/text.h"

Spelt vx_spell_as(VmafxSpelling style, const char *name, const char *value)
{
    static const struct {
        const char *before, *after, *on, *open, *close;
    } styles[] = {[VMAFX_SPELL_FLAG] = {"--", "", "", " ", ""},
                  [VMAFX_SPELL_KEYWORD] = {"", "", "=True", "=\"", "\""},
                  [VMAFX_SPELL_JSON] = {"\"", "\"", ": true", ": \"", "\""},
                  [VMAFX_SPELL_COLUMN] = {"option.", "", "=true", "=", ""}};
    Spelt spelt;
    const size_t length = vx_format(spelt.text, sizeof spelt.text, "%s%s%s", styles[style].before,
                                    name, styles[style].after);
    if (value && strcmp(value, "true") == 0)
        vx_format(spelt.text + length, sizeof spelt.text - length, "%s", styles[style].on);
    else if (value)
        vx_format(spelt.text + length, sizeof spelt.text - length, "%s%s%s", styles[style].open,
                  value, styles[style].close);
    return spelt;
}
