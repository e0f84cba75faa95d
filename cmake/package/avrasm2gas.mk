# Adds AVRASM2 sources to a build with GNU Make. docs/build-integration.md has the details.
#
# Set before the include:
#   AVRASM2GAS_SOURCES     the main file of each module, such as legacy/dsp.asm
#   AVRASM2GAS_FLAGS       options of "avrasm2gas translate" for all; AVRASM2GAS_FLAGS_dsp for dsp.asm alone
#   AVRASM2GAS_DIR         where the translations go
#   CC, TARGET_ARCH        avr-gcc and its -mmcu option
# Use after it:
#   AVRASM2GAS_OBJECTS     to link
#   AVRASM2GAS_CFLAGS      to compile C and C++, which may then include dsp.h
#   AVRASM2GAS_LDFLAGS     to link
#   AVRASM2GAS_GENERATED   as prerequisites of the C and C++ objects

AVRASM2GAS ?= avrasm2gas
AVRASM2GAS_DIR ?= build/avrasm2gas

avrasm2gas_goal := $(.DEFAULT_GOAL)
avrasm2gas_makefiles := $(filter-out %.d,$(MAKEFILE_LIST))
avrasm2gas_base = $(AVRASM2GAS_DIR)/$(basename $(notdir $1))
avrasm2gas_bases := $(foreach source,$(AVRASM2GAS_SOURCES),$(call avrasm2gas_base,$(source)))

ifneq ($(words $(avrasm2gas_bases)),$(words $(sort $(avrasm2gas_bases))))
$(error Two of AVRASM2GAS_SOURCES have the same file name)
endif

AVRASM2GAS_OBJECTS := $(avrasm2gas_bases:=.o)
AVRASM2GAS_GENERATED := $(avrasm2gas_bases:=.h) $(avrasm2gas_bases:=.flags)
AVRASM2GAS_LDFLAGS := $(avrasm2gas_bases:%=@%.flags)
AVRASM2GAS_CFLAGS := -I$(AVRASM2GAS_DIR) $(AVRASM2GAS_LDFLAGS)

# An output that has not changed keeps its time, so the object records the run.
define avrasm2gas_rule
$2.o: $1 $(wildcard $(avrasm2gas_makefiles))
	$$(AVRASM2GAS) translate $1 --module -o $2.S --header $2.h $$(AVRASM2GAS_FLAGS) $$(AVRASM2GAS_FLAGS_$(notdir $2)) \
	  --flags-file $2.flags --depfile $2.d --depfile-target $$@
	$$(CC) $$(TARGET_ARCH) $$(ASFLAGS) @$2.flags -c $2.S -o $$@
$2.h $2.flags: $2.o ;
endef
$(foreach source,$(AVRASM2GAS_SOURCES),$(eval $(call avrasm2gas_rule,$(source),$(call avrasm2gas_base,$(source)))))

-include $(avrasm2gas_bases:=.d)

.DEFAULT_GOAL := $(avrasm2gas_goal)
