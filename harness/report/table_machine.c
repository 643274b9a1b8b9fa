#include "harness/report/table.h"

#include <stdlib.h>

#include "harness/report/figures.h"
#include "harness/report/grid.h"

static void add_fact(grid *table, const char *name, const char *value)
{
    if (value && *value) {
        grid_add(table, TONE_PLAIN, name);
        grid_add(table, TONE_PLAIN, value);
    }
}

static void write_facts(page *out, const report_machine *machine)
{
    grid table = grid_start("ll", "|");
    add_fact(&table, "host", machine->host);
    add_fact(&table, "CPU", machine->cpu);
    add_fact(&table, "design", machine->microarchitecture);
    add_fact(&table, "architecture", machine->arch);
    add_fact(&table, "instruction set", machine->isa);
    if (machine->cores > 0)
        add_fact(&table, "usable", figure_of_count((size_t)machine->cores, "core").text);
    add_fact(&table, "L1 data cache", figure_of_bytes(machine->l1).text);
    add_fact(&table, "L2 cache", figure_of_bytes(machine->l2).text);
    add_fact(&table, "L3 cache", figure_of_bytes(machine->l3).text);
    add_fact(&table, "memory", figure_of_bytes(machine->memory).text);
    add_fact(&table, "system", machine->os);
    page_heading(out, "Machine");
    page_grid(out, &table);
}

static void write_ceilings(page *out, const report_machine *machine)
{
    grid table = grid_start(
        "rrrrrrrr",
        "threads|GFLOP/s|int8 GOP/s|L1 GB/s|L2 GB/s|L3 GB/s|memory GB/s|GB/s of reads alone");
    for (size_t i = 0; i < machine->ceiling_count; i++) {
        const report_ceiling *roof = &machine->ceilings[i];
        double rates[] = {roof->gflops,  roof->int8_gops, roof->l1_gbps,       roof->l2_gbps,
                          roof->l3_gbps, roof->dram_gbps, roof->dram_read_gbps};
        grid_take(&table, TONE_PLAIN, text_format("%d", roof->threads));
        for (size_t j = 0; j < sizeof rates / sizeof *rates; j++)
            grid_add(&table, TONE_PLAIN, figure_of_number(rates[j]).text);
    }
    page_heading(out, "Measured ceilings");
    page_grid(out, &table);
}

static void write_devices(page *out, const report_machine *machine)
{
    grid table =
        grid_start("llllrrrr", "device|kind|name|driver|memory|GFLOP/s|GFLOP/s in f64|GB/s");
    table.optional = "memory|GFLOP/s in f64|driver";
    for (size_t i = 0; i < machine->device_count; i++) {
        const report_device *device = &machine->devices[i];
        grid_take(&table, TONE_PLAIN,
                  text_format("%s %d", device->api ? device->api : "", device->index));
        grid_add(&table, TONE_PLAIN, device->gpu ? "GPU" : "CPU");
        grid_add(&table, TONE_PLAIN, device->name);
        grid_add(&table, TONE_PLAIN, device->driver);
        grid_add(&table, TONE_PLAIN, figure_of_bytes(device->memory).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(device->gflops).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(device->gflops_f64).text);
        grid_add(&table, TONE_PLAIN, figure_of_number(device->gbps).text);
    }
    page_heading(out, "Devices");
    page_grid(out, &table);
}

void table_of_machine(page *out, const report_machine *machine)
{
    write_facts(out, machine);
    if (machine->ceiling_count > 0)
        write_ceilings(out, machine);
    if (machine->device_count > 0)
        write_devices(out, machine);
}
