/* Reports as one image. */
#include "harness/report/chart/image.h"
#include "harness/report/chart/kinds.h"
#include "harness/report/writers.h"

void write_svg(FILE *stream, const output_content *content)
{
    chart_list charts = charts_for(content->compared);
    failure why;
    bool has_charts = charts_choose(&charts, content->chart, &why);
    const run_list *runs = &content->compared->runs;
    image whole = {content->title, charts.items, charts.count, runs_warnings(runs), {0}};
    char *remark =
        has_charts ? remark_on_the_rest(&charts) : text_format("No chart: %s.", why.text);
    if (remark)
        text_list_take(&whole.remarks, remark);
    if (!content->chart && runs_may_be_history(runs))
        text_list_add(&whole.remarks, HISTORY_HINT);
    image_write(stream, &whole);
    text_list_free(&whole.warnings);
    text_list_free(&whole.remarks);
    charts_free(&charts);
}
