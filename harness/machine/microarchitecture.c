#include "harness/machine/microarchitecture.h"

#include "harness/base/memory.h"

enum { INTEL = 6, SKYLAKE_SERVER = 0x55, FIRST_CASCADE_LAKE = 5, FIRST_COOPER_LAKE = 10 };

static const struct {
    int family, first_model, last_model;
    const char *name;
} amd[] = {
    {23, 0x00, 0x07, "Zen 1"}, {23, 0x08, 0x0f, "Zen+"},  {23, 0x10, 0x17, "Zen 1"},
    {23, 0x18, 0x1f, "Zen+"},  {23, 0x20, 0x2f, "Zen 1"}, {23, 0x30, 0xaf, "Zen 2"},
    {25, 0x00, 0x0f, "Zen 3"}, {25, 0x10, 0x1f, "Zen 4"}, {25, 0x20, 0x5f, "Zen 3"},
    {25, 0x60, 0xaf, "Zen 4"}, {26, 0x00, 0x4f, "Zen 5"}, {26, 0x60, 0x7f, "Zen 5"},
};

static const struct {
    const char *name;
    int models[4];
} intel[] = {
    {"Sandy Bridge", {0x2a, 0x2d}},
    {"Ivy Bridge", {0x3a, 0x3e}},
    {"Haswell", {0x3c, 0x3f, 0x45, 0x46}},
    {"Broadwell", {0x3d, 0x47, 0x4f, 0x56}},
    {"Skylake", {0x4e, 0x5e, 0x55}},
    {"Kaby Lake or Coffee Lake", {0x8e, 0x9e}},
    {"Comet Lake", {0xa5, 0xa6}},
    {"Ice Lake", {0x6a, 0x6c, 0x7d, 0x7e}},
    {"Tiger Lake", {0x8c, 0x8d}},
    {"Rocket Lake", {0xa7}},
    {"Alder Lake", {0x97, 0x9a}},
    {"Raptor Lake", {0xb7, 0xba, 0xbf}},
    {"Meteor Lake", {0xaa, 0xac}},
    {"Arrow Lake", {0xc5, 0xc6}},
    {"Lunar Lake", {0xbd}},
    {"Sapphire Rapids", {0x8f}},
    {"Emerald Rapids", {0xcf}},
    {"Granite Rapids", {0xad, 0xae}},
    {"Sierra Forest", {0xaf}},
};

static const struct {
    unsigned long implementer, part;
    const char *name;
} arm[] = {
    {0x41, 0xd03, "Cortex-A53"},  {0x41, 0xd05, "Cortex-A55"},  {0x41, 0xd08, "Cortex-A72"},
    {0x41, 0xd0b, "Cortex-A76"},  {0x41, 0xd41, "Cortex-A78"},  {0x41, 0xd0c, "Neoverse N1"},
    {0x41, 0xd40, "Neoverse V1"}, {0x41, 0xd49, "Neoverse N2"}, {0x41, 0xd4f, "Neoverse V2"},
    {0x41, 0xd84, "Neoverse V3"}, {0x41, 0xd8e, "Neoverse N3"}, {0x46, 0x001, "A64FX"},
    {0xc0, 0xac3, "AmpereOne"},
};

const char *microarchitecture_of_x86(int family, int model, int stepping)
{
    if (family == INTEL && model == SKYLAKE_SERVER && stepping >= FIRST_CASCADE_LAKE)
        return stepping >= FIRST_COOPER_LAKE ? "Cooper Lake" : "Cascade Lake";
    for (size_t i = 0; family == INTEL && model > 0 && i < COUNT_OF(intel); i++)
        for (size_t j = 0; j < COUNT_OF(intel[i].models); j++)
            if (intel[i].models[j] == model)
                return intel[i].name;
    for (size_t i = 0; i < COUNT_OF(amd); i++)
        if (amd[i].family == family && amd[i].first_model <= model && model <= amd[i].last_model)
            return amd[i].name;
    return NULL;
}

const char *microarchitecture_of_arm(unsigned long midr)
{
    for (size_t i = 0; i < COUNT_OF(arm); i++)
        if (arm[i].implementer == (midr >> 24 & 0xff) && arm[i].part == (midr >> 4 & 0xfff))
            return arm[i].name;
    return NULL;
}
