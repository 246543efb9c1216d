name: ome
kind: standalone
description: Reminds the agent of reviewed lessons at the moment they apply
provides_hooks: [pre_llm_call, post_llm_call, transform_tool_result]
