# Races against other people's libraries. Included by the Makefile.

.PHONY: ladder bench bench-random bench-long bench-dense bench-const bench-ggml

# A folder whose lib/ holds the libraries. The default is filled from conda-forge.
PEERS ?= $(BUILD)/peers
SEED ?= 1
BENCH_OPTIONS ?= --threads 1,2 --time 0.1 --precision 2% --budget 10min

$(BUILD)/peers/lib:
	micromamba create -y -p $(abspath $(BUILD)/peers) -c conda-forge libopenblas 'blis=2.0=openmp*' \
	    mkl onednn libxsmm=1.17

# $(call race,REPORT,ARGUMENTS). The folder goes by the environment, and so stays out of the report.
define race
	LD_LIBRARY_PATH=$(abspath $(PEERS))/lib $(BUILD)/tbench $(2) $(BENCH_OPTIONS) -o $(1) >/dev/null
	@jq -r -f results/ratios.jq $(1)
endef

ladder: $(BUILD)/tbench ## time the matmul ladder, for docs/ladder.md
	$< matmul --size 512x2048x2048 --variant $(STEPS) --time 0.5 -o results/ladder.json -o results/ladder.svg

STEPS := naive,unroll,transpose,reorder,openmp,pthreads,tiled,simd,registers,packed,parallel,fast

bench: $(BUILD)/tbench | $(PEERS)/lib ## race fast against the current BLAS libraries, or those in PEERS
	$(call race,results/peers.json,run peers)
	$< plot results/peers.json --chart race -o results/peers.svg

bench-random: $(BUILD)/tbench | $(PEERS)/lib ## the same on random shapes, drawn by SEED
	python3 tests/measure/random_shapes.py $(SEED) >$(BUILD)/random.shapes
	$(call race,$(BUILD)/random.json,matmul --shapes $(BUILD)/random.shapes $(RIVALS))

bench-long: $(BUILD)/tbench | $(PEERS)/lib ## the same on random shapes with one very long side
	python3 tests/measure/random_shapes.py $(SEED) long >$(BUILD)/long.shapes
	$(call race,$(BUILD)/long.json,matmul --shapes $(BUILD)/long.shapes $(RIVALS))

bench-dense: $(BUILD)/tbench | $(PEERS)/lib ## the same on the layers of transformers
	$(call race,$(BUILD)/transformer.json,run transformer)

CONST_LAYERS := 1x4096x4096,8x4096x4096,32x4096x4096,128x2304x768,128x768x768,128x3072x768,128x768x3072,512x1024x1024

bench-const: $(BUILD)/tbench | $(PEERS)/lib ## the same with weights that may be packed beforehand
	$(call race,$(BUILD)/const.json,dense --weights const --size $(CONST_LAYERS) $(PACKERS))

# The layers of Llama 3 8B, as NxK.
LLAMA_LAYERS := 4096x4096 1024x4096 14336x4096 4096x14336
TOKENS ?= 1 2 8 32 128

bench-ggml: $(BUILD)/tbench ## race qmatmul's fast against the ggml whose libraries are in GGML
	$< qmatmul $(foreach m,$(TOKENS),$(LLAMA_LAYERS:%=--size $(m)x%)) --dtype q8_0,q4_0,q4_k,q6_k \
	    --variant fast,ggml --library ggml=$(GGML) --param repacks=1,2 --threads 1,2 --time 0.1 \
	    -o $(BUILD)/ggml.json >/dev/null
	@jq -r -f results/ggml.jq $(BUILD)/ggml.json

RIVALS := --variant fast,openblas,blis,mkl,onednn,libxsmm
PACKERS := --variant fast,mkl,onednn
