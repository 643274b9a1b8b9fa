#include "harness/report/chart/label_space.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/report/chart/canvas.h"

#define MARKER_REACH 4
enum { NEAR = 8, FAR = 22, MOST_LINES_AWAY = 6, LABEL_ROOM = 420 };

static void take(label_space *self, box area)
{
    self->taken = grow(self->taken, self->count, sizeof *self->taken);
    self->taken[self->count++] = area;
}

void space_keep_clear(label_space *self, double x, double y)
{
    take(self, (box){x - MARKER_REACH, y - MARKER_REACH, x + MARKER_REACH, y + MARKER_REACH});
}

static bool is_free(const label_space *self, box area)
{
    for (size_t i = 0; i < self->count; i++) {
        box other = self->taken[i];
        if (area.left < other.right && other.left < area.right && area.top < other.bottom &&
            other.top < area.bottom)
            return false;
    }
    return area.left >= self->frame.left && area.right <= self->frame.right &&
           area.top >= self->frame.top && area.bottom <= self->frame.bottom;
}

void space_draw_label(label_space *self, double x, double y, const char *text)
{
    double width = fmin(text_width(text), LABEL_ROOM);
    /* Tries right and then left of the point: level with it, then ever further above and below. */
    for (int place = 0; place < 4 * (2 * MOST_LINES_AWAY + 1); place++) {
        int half_lines = place / 4, side = place % 2 ? -1 : 1;
        double middle = y + (place % 4 < 2 ? -1 : 1) * half_lines * FONT / 2.0;
        double near = x + side * (half_lines > 0 ? FAR : NEAR), far = near + side * width;
        box area = {fmin(near, far), middle - FONT / 2.0, fmax(near, far), middle + FONT / 2.0};
        if (!is_free(self, area))
            continue;
        take(self, area);
        if (half_lines > 0)
            draw_line(self->stream, x + side * MARKER_REACH, y, near - 2 * side, middle, FAINT_INK);
        draw_text(self->stream, near, middle, text,
                  (text_style){.anchor = side > 0 ? NULL : "end", .room = LABEL_ROOM});
        return;
    }
}
